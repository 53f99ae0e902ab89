models:
  - name: subscriber_traffic
    description: One row per day and subscriber.
    data_tests:
      - has_grain: {arguments: {columns: [dt, subscriber]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: subscriber, data_type: string, description: The subscriber. NULL for the requests with none.}
      - {name: requests, data_type: bigint, description: Their requests.}
      - {name: up_bytes, data_type: bigint, description: Bytes from them.}
      - {name: down_bytes, data_type: bigint, description: Bytes to them.}
      - {name: total_bytes, data_type: bigint, description: Both together.}

unit_tests:
  - name: a_subscriber_is_summed_over_sources_with_or_without_a_url
    model: subscriber_traffic
    given:
      - input: ref('stg_http')
        rows:
          - {source: gw, subscriber: "0138", url: a, up_bytes: 1, down_bytes: 2, total_bytes: 3}
          - {source: wifi, subscriber: "0138", url: null, up_bytes: 10, down_bytes: 20, total_bytes: 30}
          - {source: gw, subscriber: null, url: a, up_bytes: 0, down_bytes: 5, total_bytes: 5}
    expect:
      rows:
        - {subscriber: "0138", requests: 2, up_bytes: 11, down_bytes: 22, total_bytes: 33}
        - {subscriber: null, requests: 1, up_bytes: 0, down_bytes: 5, total_bytes: 5}

models:
  - name: label_coverage
    description: One row per day and source of labels that had traffic. A day's shares add up to 1.
    data_tests:
      - has_grain: {arguments: {columns: [dt, label_source]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: label_source, data_type: string, description: "rule, instance, list or none. Requests with no URL are under none."}
      - {name: requests, data_type: bigint, description: The number of requests.}
      - {name: total_bytes, data_type: bigint, description: Bytes from clients and to clients together.}
      - {name: request_share, data_type: double, description: Its share of the day's requests.}
      - {name: byte_share, data_type: double, description: Its share of the day's bytes. NULL if the day has none.}

unit_tests:
  - name: shares_are_of_each_whole_day
    model: label_coverage
    given:
      - input: ref('http_enriched')
        rows:
          - {dt: "2024-03-01", label_source: rule, up_bytes: 1, down_bytes: 0}
          - {dt: "2024-03-01", label_source: rule, up_bytes: 0, down_bytes: 1}
          - {dt: "2024-03-01", label_source: instance, up_bytes: 1, down_bytes: 1}
          - {dt: "2024-03-01", label_source: null, up_bytes: 1, down_bytes: 3}
          - {dt: "2024-03-02", label_source: null, up_bytes: 0, down_bytes: 0}
    expect:
      rows:
        - {dt: "2024-03-01", label_source: rule, request_share: 0.5, byte_share: 0.25}
        - {dt: "2024-03-01", label_source: instance, request_share: 0.25, byte_share: 0.25}
        - {dt: "2024-03-01", label_source: none, request_share: 0.25, byte_share: 0.5}
        - {dt: "2024-03-02", label_source: none, request_share: 1.0, byte_share: null}

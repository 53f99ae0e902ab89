models:
  - name: host_traffic
    description: One row per day, source, region and host.
    data_tests:
      - has_grain: {arguments: {columns: [dt, source, region, host]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: source, data_type: string, description: The source's name.}
      - {name: region, data_type: string, description: The source's region.}
      - {name: host, data_type: string, description: The host. NULL for the requests with none.}
      - {name: requests, data_type: bigint, description: Requests to it.}
      - {name: subscribers, data_type: bigint, description: Distinct subscribers who made them.}
      - {name: total_bytes, data_type: bigint, description: Bytes from clients and to clients together.}

unit_tests:
  - name: host_traffic_counts_requests_with_no_host
    model: host_traffic
    given:
      - input: ref('stg_http')
        rows:
          - {source: gw, region: henan, host: a.cn, subscriber: x, total_bytes: 1}
          - {source: gw, region: henan, host: a.cn, subscriber: x, total_bytes: 2}
          - {source: gw, region: henan, host: null, subscriber: y, total_bytes: 4}
          - {source: web, region: null, host: a.cn, subscriber: x, total_bytes: 8}
    expect:
      rows:
        - {source: gw, region: henan, host: a.cn, requests: 2, subscribers: 1, total_bytes: 3}
        - {source: gw, region: henan, host: null, requests: 1, subscribers: 1, total_bytes: 4}
        - {source: web, region: null, host: a.cn, requests: 1, subscribers: 1, total_bytes: 8}

models:
  - name: endpoint_health
    description: One row per day, host, local hour and route.
    data_tests:
      - has_grain: {arguments: {columns: [dt, host, event_hour, route]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: host, data_type: string, description: The site's host.}
      - {name: event_hour, data_type: int, description: "The local hour, from 0 to 23."}
      - {name: route, data_type: string, description: "The path with each id replaced by :id. It is (other) for routes past max_routes, and NULL for requests with no URL."}
      - {name: requests, data_type: bigint, description: "Requests to it, by robots too."}
      - {name: client_errors, data_type: bigint, description: Requests answered 4xx.}
      - {name: server_errors, data_type: bigint, description: Requests answered 5xx.}
      - {name: p50_ms, data_type: double, description: "The median duration, by nearest rank. NULL where no duration is logged."}
      - {name: p95_ms, data_type: double, description: The 95th percentile.}
      - {name: p99_ms, data_type: double, description: The 99th percentile.}

unit_tests:
  - name: percentiles_are_nearest_rank_among_the_timed_requests
    model: endpoint_health
    given:
      - input: ref('request_traffic')
        rows:
          - {route: /a, duration_ms: 1, status: 200, requests: 10}
          - {route: /a, duration_ms: 2, status: 200, requests: 9}
          - {route: /a, duration_ms: 30, status: 500, requests: 1}
          - {route: /a, duration_ms: null, status: 404, requests: 80}
          - {route: /b, duration_ms: null, status: 200, requests: 1}
    expect:
      rows:
        - {route: /a, requests: 100, client_errors: 80, server_errors: 1, p50_ms: 1, p95_ms: 2, p99_ms: 30}
        - {route: /b, requests: 1, client_errors: 0, server_errors: 0, p50_ms: null, p95_ms: null, p99_ms: null}

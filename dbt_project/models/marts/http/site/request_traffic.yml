models:
  - name: request_traffic
    description: >
      A site's requests, counted by day and by all of the other columns. It gives robots, errors and
      exact percentiles for any range of days, and for one source.
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: source, data_type: string, description: The source's name.}
      - {name: host, data_type: string, description: The site's host.}
      - {name: event_hour, data_type: int, description: "The local hour, from 0 to 23."}
      - {name: route, data_type: string, description: "The path with each id replaced by :id. It is (other) for routes past max_routes, and NULL for requests with no URL."}
      - {name: status, data_type: int, description: The HTTP status.}
      - {name: robot, data_type: string, description: The robot's name. NULL for people.}
      - {name: robot_kind, data_type: string, description: "search, ai, feed, monitor, tool or other."}
      - {name: error_path, data_type: string, description: "The path, where the status is 400 or more."}
      - {name: error_referrer, data_type: string, description: "The Referer header, where the status is 400 or more."}
      - {name: duration_ms, data_type: double, description: "How long each of these requests took, if that is logged."}
      - name: requests
        data_type: bigint
        description: The number of these requests.
        data_tests: [not_null]
      - {name: total_bytes, data_type: bigint, description: Bytes from clients and to clients together.}

unit_tests:
  - name: ids_are_folded_and_only_errors_keep_their_path
    model: request_traffic
    given:
      - input: ref('stg_site_requests')
        rows:
          - {dt: d1, host: a.cn, url: "http://a.cn/v1/7/8?q=/1", status: 200}
          - {dt: d1, host: a.cn, url: "http://a.cn/v1/9/0123456789abcdef?q=/1", status: 200}
          - {dt: d1, host: a.cn, url: "http://a.cn/v1/9/?q=/1", status: 404}
          - {dt: d1, host: a.cn, url: null, status: 400}
    expect:
      rows:
        - {route: "/v1/:id/:id", error_path: null, requests: 2}
        - {route: "/v1/:id/", error_path: /v1/9/, requests: 1}
        - {route: null, error_path: null, requests: 1}

models:
  - name: site_traffic
    description: One row per day and host of a site.
    data_tests:
      - has_grain: {arguments: {columns: [dt, host]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: host, data_type: string, description: The site's host.}
      - {name: requests, data_type: bigint, description: All requests to it.}
      - {name: robot_requests, data_type: bigint, description: Those that robots made.}
      - {name: page_views, data_type: bigint, description: Pages that people viewed.}
      - {name: visitors, data_type: bigint, description: Distinct visitors. They cannot be added up across rows.}
      - {name: sessions, data_type: bigint, description: Their sessions.}
      - {name: bounces, data_type: bigint, description: Sessions of one page view.}
      - {name: client_errors, data_type: bigint, description: Requests answered 4xx.}
      - {name: server_errors, data_type: bigint, description: Requests answered 5xx.}
      - {name: total_bytes, data_type: bigint, description: Bytes from clients and to clients together.}

unit_tests:
  - name: a_host_that_only_robots_visit_has_no_visitors
    model: site_traffic
    given:
      - input: ref('request_traffic')
        rows:
          - {dt: d1, host: a.cn, status: 200, requests: 4}
          - {dt: d1, host: a.cn, status: 503, requests: 1}
          - {dt: d1, host: b.cn, status: 404, robot: curl, requests: 2}
      - input: ref('sessions')
        rows:
          - {dt: d1, host: a.cn, visitor_id: x, page_views: 3, is_bounce: false}
          - {dt: d1, host: a.cn, visitor_id: x, page_views: 1, is_bounce: true}
    expect:
      format: csv
      rows: |
        host,requests,robot_requests,page_views,visitors,sessions,bounces,client_errors,server_errors
        a.cn,5,0,4,1,2,1,0,1
        b.cn,2,2,0,0,0,0,2,0

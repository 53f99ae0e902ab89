models:
  - name: site_measures
    description: One row per day and host of a site, for the gate to judge. It is not published.
    data_tests:
      - has_grain: {arguments: {columns: [dt, host]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: host, data_type: string, description: The site's host.}
      - {name: requests, data_type: bigint, description: Requests in site_traffic.}
      - {name: page_views, data_type: bigint, description: Page views there.}
      - {name: sessions, data_type: bigint, description: Sessions there.}
      - {name: server_errors, data_type: bigint, description: Requests answered 5xx.}
      - {name: stray_requests, data_type: bigint, description: "By how many requests the other tables differ from it, in all."}
      - {name: stray_page_views, data_type: bigint, description: The same for page views.}
      - {name: stray_sessions, data_type: bigint, description: The same for sessions.}
      - {name: robot_share, data_type: double, description: Robots' share of the requests.}
      - {name: usual_robot_share, data_type: double, description: That of the week before. NULL if the host has under three days in it.}
      - {name: robot_rise, data_type: double, description: The share less the usual one.}
      - {name: server_error_share, data_type: double, description: The share of requests answered 5xx.}
      - {name: usual_server_error_share, data_type: double, description: That of the week before.}
      - {name: server_error_rise, data_type: double, description: The share less the usual one.}

unit_tests:
  - name: a_day_is_compared_with_the_other_marts_and_with_the_week_before
    model: site_measures
    given:
      - input: ref('site_traffic')
        format: csv
        rows: |
          dt,host,requests,robot_requests,server_errors,page_views,sessions
          2024-03-08,a.cn,4,0,1,0,0
          2024-03-09,a.cn,2,2,1,1,1
      - input: source('sites', 'site_history')
        format: csv
        rows: |
          dt,host,requests,robot_requests,server_errors
          2024-02-29,a.cn,9,9,9
          2024-03-02,a.cn,2,2,0
          2024-03-03,a.cn,2,2,1
          2024-03-03,b.cn,9,9,9
      - input: ref('stg_http')
        rows: [{dt: "2024-03-09", source: web, host: a.cn}, {dt: "2024-03-09", source: gw, host: a.cn}]
      - {input: "source('sites', 'site_sources')", rows: [{dt: "2024-03-09", source: web}]}
      - {input: ref('endpoint_health'), rows: [{dt: "2024-03-09", host: a.cn, requests: 2}]}
      - {input: ref('page_views'), rows: [{dt: "2024-03-09", host: a.cn}]}
      - input: ref('page_traffic')
        rows: [{dt: "2024-03-09", host: a.cn, page_views: 1, entries: 1, exits: 4}]
      - {input: ref('client_traffic'), rows: [{dt: "2024-03-09", host: a.cn, page_views: 3}]}
      - {input: ref('referrer_traffic'), rows: [{dt: "2024-03-09", host: a.cn, sessions: 1}]}
    expect:
      format: csv
      rows: |
        dt,stray_requests,stray_page_views,stray_sessions,robot_rise,server_error_rise
        2024-03-08,8,0,0,,
        2024-03-09,1,2,3,0.5,0.25

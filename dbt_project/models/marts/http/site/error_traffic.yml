models:
  - name: error_traffic
    description: One row per day, host, status of 4xx or 5xx, and path.
    data_tests:
      - has_grain: {arguments: {columns: [dt, host, status, path]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: host, data_type: string, description: The site's host.}
      - {name: status, data_type: int, description: The HTTP status.}
      - {name: path, data_type: string, description: "The URL's path, without its query."}
      - {name: requests, data_type: bigint, description: Requests that were answered so.}
      - {name: referrer, data_type: string, description: "Their commonest Referer header, which may be a page of the site's own. NULL if none had one."}

unit_tests:
  - name: the_commonest_referrer_is_one_that_was_sent
    model: error_traffic
    given:
      - input: ref('request_traffic')
        rows:
          - {status: 404, error_path: /x, error_referrer: null, requests: 9}
          - {status: 404, error_path: /x, error_referrer: a, requests: 1}
          - {status: 404, error_path: /x, error_referrer: c, requests: 2}
          - {status: 404, error_path: /x, error_referrer: b, requests: 2}
          - {status: 500, error_path: /x, error_referrer: null, requests: 1}
          - {status: 200, requests: 1}
    expect:
      rows:
        - {status: 404, path: /x, requests: 14, referrer: b}
        - {status: 500, path: /x, requests: 1, referrer: null}

models:
  - name: crawl_queue
    description: One row per day and URL that no rule, crawled page or public list labels.
    data_tests:
      - has_grain: {arguments: {columns: [dt, url]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: url, data_type: string, description: The cleaned URL.}
      - {name: requests, data_type: bigint, description: Requests for it.}
      - {name: subscribers, data_type: bigint, description: Distinct subscribers who made them.}
      - {name: total_bytes, data_type: bigint, description: Bytes from clients and to clients together.}
      - {name: traffic_rank, data_type: bigint, description: Its rank among all of the day's URLs.}
      - {name: is_head, data_type: boolean, description: "Whether it is among the day's top URLs, as in url_traffic."}
      - name: served_subscribers
        data_type: bigint
        description: Distinct subscribers who got it by GET, with success. The crawler needs several.

unit_tests:
  - name: only_unlabelled_urls_queue_and_only_successful_gets_vouch_for_them
    model: crawl_queue
    given:
      - input: ref('url_traffic')
        rows:
          - {dt: "2024-03-01", url: known, traffic_rank: 1}
          - {dt: "2024-03-01", url: "http://a.cn/x", traffic_rank: 2}
          - {dt: "2024-03-01", url: "http://a.cn/", traffic_rank: 3}
      - input: ref('http_enriched')
        rows:
          - {dt: "2024-03-01", url: known, label_source: rule}
          - {dt: "2024-03-01", url: "http://a.cn/x", host: a.cn, subscriber: a, method: GET, status: 200}
          - {dt: "2024-03-01", url: "http://a.cn/x", host: a.cn, subscriber: a, method: GET, status: 200}
          - {dt: "2024-03-01", url: "http://a.cn/x", host: a.cn, subscriber: b, method: get, status: 304}
          - {dt: "2024-03-01", url: "http://a.cn/x", host: a.cn, subscriber: c, method: POST, status: 200}
          - {dt: "2024-03-01", url: "http://a.cn/x", host: a.cn, subscriber: d, method: GET, status: 302}
          - {dt: "2024-03-01", url: "http://a.cn/x", host: a.cn, subscriber: e, method: null, status: 200}
          - {dt: "2024-03-01", url: "http://a.cn/x", host: a.cn, subscriber: f, method: GET, status: null}
          - {dt: "2024-03-01", url: "http://a.cn/", host: a.cn, subscriber: a, method: null, status: null}
          - {dt: "2024-03-01", url: "http://a.cn/", host: a.cn, subscriber: b, method: null, status: 500}
    expect:
      rows:
        - {url: "http://a.cn/x", traffic_rank: 2, served_subscribers: 2}
        - {url: "http://a.cn/", traffic_rank: 3, served_subscribers: 1}

models:
  - name: site_ranking
    description: One row per day and registered domain, ranked by traffic.
    data_tests:
      - has_grain: {arguments: {columns: [dt, domain]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - name: domain
        data_type: string
        description: The registered domain, by the public suffix list. An address stands for itself.
      - {name: requests, data_type: bigint, description: Requests to it and to its subdomains.}
      - {name: subscribers, data_type: bigint, description: Distinct subscribers who made them.}
      - {name: up_bytes, data_type: bigint, description: Bytes from clients.}
      - {name: down_bytes, data_type: bigint, description: Bytes to clients.}
      - {name: total_bytes, data_type: bigint, description: Both together.}
      - {name: unlabelled_requests, data_type: bigint, description: The requests that have no label.}
      - {name: unlabelled_bytes, data_type: bigint, description: Their bytes.}
      - name: traffic_rank
        data_type: bigint
        description: From 1, by the ranking measure and then by domain. It never repeats in a day.
      - name: byte_share
        data_type: double
        description: Its share of the bytes of the day's requests that have a host. NULL if they have none.

unit_tests:
  - name: subdomains_count_together_and_a_subscriber_counts_once
    model: site_ranking
    given:
      - input: ref('http_enriched')
        rows:
          - {dt: d1, host: m.a.co.uk, subscriber: x, up_bytes: 1, down_bytes: 1, label_source: list}
          - {dt: d1, host: www.a.co.uk, subscriber: x, up_bytes: 0, down_bytes: 4}
          - {dt: d1, host: b.co.uk, subscriber: null, up_bytes: 0, down_bytes: 2}
          - {dt: d1, host: null, subscriber: y, up_bytes: 0, down_bytes: 99}
          - {dt: d2, host: b.co.uk, subscriber: y, up_bytes: 0, down_bytes: 0}
      - input: source('knowledge', 'hosts')
        rows: [{host: m.a.co.uk, domain: a.co.uk}, {host: www.a.co.uk, domain: a.co.uk}]
    expect:
      rows:
        - {dt: d1, domain: a.co.uk, requests: 2, subscribers: 1, unlabelled_bytes: 4, traffic_rank: 1, byte_share: 0.75}
        - {dt: d1, domain: b.co.uk, requests: 1, subscribers: 0, unlabelled_bytes: 2, traffic_rank: 2, byte_share: 0.25}
        - {dt: d2, domain: b.co.uk, requests: 1, subscribers: 1, unlabelled_bytes: 0, traffic_rank: 1, byte_share: null}

models:
  - name: url_traffic_monthly
    description: >
      One row per month and URL, ranked like url_traffic, over the month's published days. It has no
      subscriber count, since those of different days cannot be added up.
    data_tests:
      - has_grain: {arguments: {columns: [traffic_month, url]}}
    columns:
      - {name: traffic_month, data_type: string, description: The month as YYYY-MM.}
      - {name: url, data_type: string, description: The cleaned URL.}
      - {name: host, data_type: string, description: Its host.}
      - {name: requests, data_type: bigint, description: Requests for it.}
      - {name: up_bytes, data_type: bigint, description: Bytes sent.}
      - {name: down_bytes, data_type: bigint, description: Bytes received.}
      - {name: total_bytes, data_type: bigint, description: Both together.}
      - {name: traffic_rank, data_type: bigint, description: 1 for the month's busiest URL.}
      - {name: cumulative_share, data_type: double, description: The share of this URL and those before it.}
      - {name: is_head, data_type: boolean, description: "Whether it is among the month's top URLs, as in url_traffic."}

unit_tests:
  - name: a_month_is_ranked_by_the_sum_of_its_days
    model: url_traffic_monthly
    overrides:
      vars: {ranking: {by: total_bytes, head_share: 0.5, head_limit: 100}}
    given:
      - input: ref('url_traffic')
        rows:
          - {dt: "2024-03-01", url: steady, total_bytes: 3}
          - {dt: "2024-03-02", url: steady, total_bytes: 3}
          - {dt: "2024-03-02", url: burst, total_bytes: 4}
          - {dt: "2024-04-01", url: burst, total_bytes: 9}
    expect:
      rows:
        - {traffic_month: "2024-03", url: steady, total_bytes: 6, traffic_rank: 1, is_head: true}
        - {traffic_month: "2024-03", url: burst, total_bytes: 4, traffic_rank: 2, is_head: false}
        - {traffic_month: "2024-04", url: burst, total_bytes: 9, traffic_rank: 1, is_head: true}

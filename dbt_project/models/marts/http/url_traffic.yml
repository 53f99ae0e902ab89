models:
  - name: url_traffic
    description: One row per day and URL, ranked by traffic.
    data_tests:
      - has_grain: {arguments: {columns: [dt, url]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: url, data_type: string, description: The cleaned URL.}
      - {name: host, data_type: string, description: Its host.}
      - {name: requests, data_type: bigint, description: Requests for it.}
      - {name: subscribers, data_type: bigint, description: Distinct subscribers who made them.}
      - {name: up_bytes, data_type: bigint, description: Bytes from clients.}
      - {name: down_bytes, data_type: bigint, description: Bytes to clients.}
      - {name: total_bytes, data_type: bigint, description: Both together.}
      - name: traffic_rank
        data_type: bigint
        description: From 1, by the ranking measure and then by URL. It never repeats in a day.
      - name: cumulative_share
        data_type: double
        description: The share of the measure that this URL and those before it carry. NULL if it is all 0.
      - name: is_head
        data_type: boolean
        description: Whether those before it carry less than head_share, and its rank is within head_limit.

unit_tests:
  - name: ties_go_by_url_and_the_head_ends_at_the_line
    model: url_traffic
    overrides:
      vars: {ranking: {by: total_bytes, head_share: 0.8, head_limit: 100}}
    given:
      - input: ref('int_url_totals')
        rows:
          - {dt: "2024-03-01", url: c, total_bytes: 20}
          - {dt: "2024-03-01", url: b, total_bytes: 20}
          - {dt: "2024-03-01", url: a, total_bytes: 60}
          - {dt: "2024-03-02", url: a, total_bytes: 25}
          - {dt: "2024-03-02", url: b, total_bytes: 75}
          - {dt: "2024-03-03", url: a, total_bytes: 0}
    expect:
      rows:
        - {dt: "2024-03-01", url: a, traffic_rank: 1, cumulative_share: 0.6, is_head: true}
        - {dt: "2024-03-01", url: b, traffic_rank: 2, cumulative_share: 0.8, is_head: true}
        - {dt: "2024-03-01", url: c, traffic_rank: 3, cumulative_share: 1.0, is_head: false}
        - {dt: "2024-03-02", url: b, traffic_rank: 1, cumulative_share: 0.75, is_head: true}
        - {dt: "2024-03-02", url: a, traffic_rank: 2, cumulative_share: 1.0, is_head: true}
        - {dt: "2024-03-03", url: a, traffic_rank: 1, cumulative_share: null, is_head: false}

  - name: the_ranking_follows_its_settings
    model: url_traffic
    overrides:
      vars: {ranking: {by: requests, head_share: 1.0, head_limit: 1}}
    given:
      - input: ref('int_url_totals')
        rows:
          - {dt: "2024-03-01", url: a, requests: 1, total_bytes: 900}
          - {dt: "2024-03-01", url: b, requests: 3, total_bytes: 1}
    expect:
      rows:
        - {url: b, traffic_rank: 1, is_head: true}
        - {url: a, traffic_rank: 2, is_head: false}

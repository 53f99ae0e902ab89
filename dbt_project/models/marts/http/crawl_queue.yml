models:
  - name: crawl_queue
    description: One row per day and URL that neither a rule nor an instance labels.
    data_tests:
      - has_grain: {arguments: {columns: [dt, url]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: url, data_type: string, description: The cleaned URL.}
      - {name: requests, data_type: bigint, description: Requests for it.}
      - {name: subscribers, data_type: bigint, description: Distinct subscribers who made them.}
      - {name: total_bytes, data_type: bigint, description: Bytes up and down.}
      - {name: traffic_rank, data_type: bigint, description: Its rank among all of the day's URLs.}
      - {name: is_head, data_type: boolean, description: Whether it is in the day's head.}

unit_tests:
  - name: only_unlabelled_urls_queue_and_they_keep_their_rank
    model: crawl_queue
    given:
      - input: ref('url_traffic')
        rows:
          - {url: known, traffic_rank: 1, is_head: true}
          - {url: unknown, traffic_rank: 2, is_head: false}
      - input: ref('int_url_labels')
        rows:
          - {url: known, category: news}
    expect:
      rows:
        - {url: unknown, traffic_rank: 2, is_head: false}

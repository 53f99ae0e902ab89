models:
  - name: category_traffic
    description: One row per day, local hour, region and category.
    data_tests:
      - has_grain: {arguments: {columns: [dt, event_hour, region, category]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: event_hour, data_type: int, description: "The hour in the project's time zone, 0 to 23."}
      - {name: region, data_type: string, description: The source's region.}
      - {name: category, data_type: string, description: The category. NULL for the unlabelled requests.}
      - {name: requests, data_type: bigint, description: The number of requests.}
      - {name: subscribers, data_type: bigint, description: Distinct subscribers who made them.}
      - {name: total_bytes, data_type: bigint, description: Bytes from clients and to clients together.}

unit_tests:
  - name: categories_are_counted_by_the_local_hour
    model: category_traffic
    given:
      - input: ref('http_enriched')
        rows:
          - {local_time: "2024-03-01 00:00:00", category: news, subscriber: x, up_bytes: 1, down_bytes: 1}
          - {local_time: "2024-03-01 00:59:59", category: news, subscriber: y, up_bytes: 2, down_bytes: 2}
          - {local_time: "2024-03-01 23:59:59", category: null, subscriber: x, up_bytes: 0, down_bytes: 9}
    expect:
      rows:
        - {event_hour: 0, category: news, requests: 2, subscribers: 2, total_bytes: 6}
        - {event_hour: 23, category: null, requests: 1, subscribers: 1, total_bytes: 9}

models:
  - name: algorithm_engagement
    description: One row per day and recommendation algorithm.
    data_tests:
      - has_grain: {arguments: {columns: [dt, algorithm]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: algorithm, data_type: string, description: The algorithm. NULL for the actions with none.}
      - {name: exposures, data_type: bigint, description: Times an article was shown.}
      - {name: clicks, data_type: bigint, description: Times one was opened.}
      - {name: reads, data_type: bigint, description: Times one was read.}
      - {name: collects, data_type: bigint, description: Times one was saved.}
      - {name: shares, data_type: bigint, description: Times one was shared.}
      - {name: read_ms, data_type: bigint, description: "The reads' time, in milliseconds."}
      - {name: click_rate, data_type: double, description: Clicks over exposures. NULL with no exposure.}
      - {name: users, data_type: bigint, description: Distinct users.}

unit_tests:
  - name: algorithms_have_a_click_rate_only_once_shown
    model: algorithm_engagement
    given:
      - input: ref('int_article_actions')
        rows:
          - {algorithm: "1", user_id: a, exposures: 3, clicks: 1, read_ms: 5}
          - {algorithm: "1", user_id: b, exposures: 1, clicks: 0, read_ms: 2}
          - {algorithm: null, user_id: a, exposures: 0, clicks: 1, read_ms: 0}
    expect:
      rows:
        - {algorithm: "1", exposures: 4, clicks: 1, read_ms: 7, click_rate: 0.25, users: 2}
        - {algorithm: null, exposures: 0, clicks: 1, read_ms: 0, click_rate: null, users: 1}

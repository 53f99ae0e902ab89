models:
  - name: user_article_actions
    description: One row per day, user and article, for a recommender to train on.
    data_tests:
      - has_grain: {arguments: {columns: [dt, user_id, article_id]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: user_id, data_type: string, description: The user. Actions with none are left out.}
      - {name: article_id, data_type: string, description: The article.}
      - {name: exposures, data_type: bigint, description: Times an article was shown.}
      - {name: clicks, data_type: bigint, description: Times one was opened.}
      - {name: reads, data_type: bigint, description: Times one was read.}
      - {name: collects, data_type: bigint, description: Times one was saved.}
      - {name: shares, data_type: bigint, description: Times one was shared.}
      - {name: read_ms, data_type: bigint, description: "The reads' time, in milliseconds."}
      - {name: last_action_at, data_type: timestamp, description: "The latest of these actions, in UTC."}

unit_tests:
  - name: an_exposure_and_its_click_meet_across_channels
    model: user_article_actions
    given:
      - input: ref('int_article_actions')
        rows:
          - {user_id: a, article_id: "1", channel_id: "0", exposures: 1, clicks: 0}
          - {user_id: a, article_id: "1", channel_id: "12", exposures: 0, clicks: 1}
          - {user_id: null, article_id: "1", channel_id: "0", exposures: 1, clicks: 0}
    expect:
      rows:
        - {user_id: a, article_id: "1", exposures: 1, clicks: 1}

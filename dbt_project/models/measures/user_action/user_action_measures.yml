models:
  - name: user_action_measures
    description: One row per day, for the gate to judge. It is not published.
    data_tests:
      - has_grain: {arguments: {columns: [dt]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: published_actions, data_type: bigint, description: "The five actions, once for each of their articles."}
      - {name: counted_actions, data_type: bigint, description: Those written to article_engagement.}
      - {name: incomplete_share, data_type: double, description: The share of them with no user or no article.}

unit_tests:
  - name: actions_are_measured_once_for_each_article
    model: user_action_measures
    given:
      - input: ref('stg_user_action')
        rows:
          - {dt: d, action: exposure, user_id: a, article_ids: "1,22,3"}
          - {dt: d, action: click, user_id: a, article_ids: null}
          - {dt: d, action: follow, user_id: a, article_ids: "1"}
      - input: ref('article_engagement')
        rows: []
    expect:
      rows:
        - {published_actions: 3, counted_actions: 0, incomplete_share: 0.5}

models:
  - name: subscriber_interest
    description: >
      One row per day, subscriber, category, basis and region. It leaves out the people who had
      opted out, and the categories that were sensitive, when the day was built.
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: subscriber, data_type: string, description: The subscriber.}
      - name: category
        data_type: string
        description: What they showed an interest in.
        data_tests: [not_null]
      - {name: visits, data_type: bigint, description: Their requests that thinning kept.}
      - {name: total_bytes, data_type: bigint, description: The bytes of those requests.}
      - {name: score, data_type: double, description: "The row's share of their day, by visits and bytes. A subscriber's day sums to 1."}
      - {name: basis, data_type: string, description: "observed (from the URL's label) or predicted (by the tree)."}
      - {name: region, data_type: string, description: The source's region.}

unit_tests:
  - name: scores_blend_visits_and_bytes_and_no_prediction_is_sensitive
    model: subscriber_interest
    overrides:
      vars:
        bytes_weight: 0.5
        sensitive_categories: ["'health'"]
      macros:
        interest_tree: case when event_hour < 12 then 'HEALTH' else 'games' end
    given:
      - input: ref('int_behaviour')
        rows:
          - {subscriber: a, category: news, visits: 2, total_bytes: 10}
          - {subscriber: a, category: news, visits: 1, total_bytes: 15}
          - {subscriber: a, category: music, visits: 0, total_bytes: 0}
          - {subscriber: b, category: news, visits: 1, total_bytes: 0}
          - {subscriber: c, category: news, visits: 1, total_bytes: 9, withheld: opted_out}
      - input: ref('int_behaviour_context')
        rows:
          - {subscriber: a, category: null, event_hour: 20, visits: 1, total_bytes: 25}
          - {subscriber: a, category: null, event_hour: 9, visits: 7, total_bytes: 99}
    expect:
      rows:
        - {subscriber: a, category: news, basis: observed, visits: 3, total_bytes: 25, score: 0.625}
        - {subscriber: a, category: games, basis: predicted, visits: 1, total_bytes: 25, score: 0.375}
        - {subscriber: b, category: news, basis: observed, visits: 1, total_bytes: 0, score: 1}

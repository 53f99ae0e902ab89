models:
  - name: interest_measures
    description: One row per day with requests, for the gate to judge. It is not published.
    data_tests:
      - has_grain: {arguments: {columns: [dt]}}
    columns:
      - {name: dt, data_type: string}
      - {name: requests, data_type: bigint, description: Published requests.}
      - {name: accounted_for, data_type: bigint, description: Those that a step removed or kept.}
      - {name: labelled_visits, data_type: bigint, description: Visits kept with a label.}
      - {name: unlabelled_visits, data_type: bigint, description: Visits kept without one.}
      - {name: observed_visits, data_type: bigint, description: Observed visits in subscriber_interest.}
      - {name: predicted_visits, data_type: bigint, description: Predicted visits in it.}
      - {name: forbidden_rows, data_type: bigint, description: "Its rows that are sensitive, or of someone who opted out."}

unit_tests:
  - name: forbidden_rows_are_found
    model: interest_measures
    overrides:
      vars: {sensitive_categories: ["'health'"]}
    given:
      - input: ref('subscriber_interest')
        rows:
          - {dt: d1, subscriber: "+1", category: news, basis: observed, visits: 1}
          - {dt: d1, subscriber: "2", category: Health, basis: predicted, visits: 2}
          - {dt: d1, subscriber: "2", category: news, basis: observed, visits: 4}
      - input: source('interests', 'opt_outs')
        rows: [{subscriber_key: "1"}]
      - input: ref('behaviour_steps')
        rows:
          - {dt: d1, requests: 99, no_subscriber: 1, no_device: 2, thinned: 4, opted_out: 8, sensitive_visits: 16, labelled_visits: 5, unlabelled_visits: 2}
    expect:
      rows:
        - {dt: d1, requests: 99, accounted_for: 38, observed_visits: 5, predicted_visits: 2, forbidden_rows: 2}

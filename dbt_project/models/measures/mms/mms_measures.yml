models:
  - name: mms_measures
    description: One row per day, for the gate to judge. It is not published.
    data_tests:
      - has_grain: {arguments: {columns: [dt]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: published_rows, data_type: bigint, description: "Messages, less duplicates."}
      - {name: counted_rows, data_type: bigint, description: Those written to subscriber_mms.}
      - {name: subscriber_share, data_type: double, description: The share of them that have a subscriber.}

unit_tests:
  - name: messages_are_measured_before_and_after
    model: mms_measures
    given:
      - input: ref('stg_mms')
        rows:
          - {dt: d, subscriber: a}
          - {dt: d, subscriber: null}
      - input: ref('subscriber_mms')
        rows:
          - {dt: d, messages: 1}
    expect:
      rows:
        - {published_rows: 2, counted_rows: 1, subscriber_share: 0.5}

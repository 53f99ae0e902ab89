models:
  - name: call_measures
    description: One row per day, for the gate to judge. It is not published.
    data_tests:
      - has_grain: {arguments: {columns: [dt]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: published_sides, data_type: bigint, description: "Two for each call, or one for a call to oneself."}
      - {name: counted_sides, data_type: bigint, description: Those written to call_stats_daily.}
      - {name: longest_s, data_type: bigint, description: "The longest call, in seconds."}

unit_tests:
  - name: sides_are_measured_before_and_after
    model: call_measures
    given:
      - input: ref('stg_call')
        rows:
          - {dt: d, caller: a, callee: b, duration_s: 9}
          - {dt: d, caller: a, callee: a, duration_s: 1}
      - input: ref('call_stats_daily')
        rows:
          - {dt: d, calls: 2}
    expect:
      rows:
        - {published_sides: 3, counted_sides: 2, longest_s: 9}

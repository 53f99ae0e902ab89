models:
  - name: search_measures
    description: One row per day, for the gate to judge. It is not published.
    data_tests:
      - has_grain: {arguments: {columns: [dt]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: published_uses, data_type: bigint, description: The criteria of all published searches.}
      - {name: counted_uses, data_type: bigint, description: Those written to search_criteria.}

unit_tests:
  - name: criteria_are_measured_on_both_sides
    model: search_measures
    given:
      - input: ref('stg_search')
        rows:
          - {dt: d, criteria: "A,B"}
          - {dt: d, criteria: null}
      - input: ref('search_criteria')
        rows:
          - {dt: d, uses: 1}
    expect:
      rows:
        - {published_uses: 2, counted_uses: 1}

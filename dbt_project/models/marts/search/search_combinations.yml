models:
  - name: search_combinations
    description: One row per day, function and set of criteria used together.
    data_tests:
      - has_grain: {arguments: {columns: [dt, function_name, criteria]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: function_name, data_type: string, description: The search form or function.}
      - {name: criteria, data_type: string, description: "The criteria, sorted and joined by commas. NULL for none."}
      - {name: criteria_count, data_type: int, description: How many they are.}
      - {name: searches, data_type: bigint, description: Searches with exactly these criteria.}
      - {name: search_share, data_type: double, description: Their share of the function's searches that day.}

unit_tests:
  - name: shares_are_of_the_functions_own_searches
    model: search_combinations
    given:
      - input: ref('stg_search')
        rows:
          - {function_name: F, criteria: "A,B"}
          - {function_name: F, criteria: "A,B"}
          - {function_name: F, criteria: "A,B"}
          - {function_name: F, criteria: null}
          - {function_name: G, criteria: A}
    expect:
      rows:
        - {function_name: F, criteria: "A,B", criteria_count: 2, searches: 3, search_share: 0.75}
        - {function_name: F, criteria: null, criteria_count: 0, searches: 1, search_share: 0.25}
        - {function_name: G, criteria: A, criteria_count: 1, searches: 1, search_share: 1}

models:
  - name: search_criteria
    description: One row per day, function and criterion that was used or is in the setting search_forms.
    data_tests:
      - has_grain: {arguments: {columns: [dt, function_name, criterion]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: function_name, data_type: string, description: The search form or function.}
      - {name: criterion, data_type: string, description: A field of the form.}
      - {name: uses, data_type: bigint, description: Searches that used it.}
      - {name: search_share, data_type: double, description: uses over function_searches.}
      - {name: function_searches, data_type: bigint, description: All of the function's searches that day.}

unit_tests:
  - name: unused_fields_are_listed_and_searches_with_no_criterion_count
    model: search_criteria
    given:
      - input: ref('search_combinations')
        rows:
          - {function_name: F, criteria: "A,B", searches: 2}
          - {function_name: F, criteria: A, searches: 1}
          - {function_name: F, criteria: null, searches: 1}
      - input: source('search', 'search_forms')
        rows:
          - {function_name: F, criterion: B}
          - {function_name: F, criterion: C}
          - {function_name: G, criterion: D}
    expect:
      rows:
        - {criterion: C, uses: 0, search_share: 0, function_searches: 4}
        - {criterion: A, uses: 3, search_share: 0.75, function_searches: 4}
        - {criterion: B, uses: 2, search_share: 0.5, function_searches: 4}

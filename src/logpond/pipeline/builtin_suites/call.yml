# Checks on each day of calls.
checks:
  - name: call_stats_keep_calls
    description: The statistics count every published call once from each side.
    table: call_measures
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: counted_sides, column_B: published_sides}

  - name: very_long_call
    description: No call lasts over a day. If one does, check that durations are in seconds.
    severity: warn
    table: call_measures
    type: expect_column_values_to_be_between
    kwargs: {column: longest_s, max_value: 86400}

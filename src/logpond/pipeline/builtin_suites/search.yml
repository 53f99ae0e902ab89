# Checks on each day of searches.
checks:
  - name: criteria_keep_uses
    description: The criteria's uses add up to those of the published searches.
    table: search_measures
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: counted_uses, column_B: published_uses}

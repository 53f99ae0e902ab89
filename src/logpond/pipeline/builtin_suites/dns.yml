# Checks on each day of look-ups.
checks:
  - name: dns_summary_keeps_rows
    description: The summary by subscriber counts every published look-up.
    table: dns_measures
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: counted_rows, column_B: published_rows}

  - name: dns_without_subscriber
    description: At least 90% of look-ups have a subscriber. Check the format's fields.
    severity: warn
    table: dns_measures
    type: expect_column_values_to_be_between
    kwargs: {column: subscriber_share, min_value: 0.9}

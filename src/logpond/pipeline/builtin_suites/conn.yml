# Checks on each day of connections.
checks:
  - name: conn_summary_keeps_rows
    description: The summary by subscriber counts every published connection.
    table: conn_measures
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: counted_rows, column_B: published_rows}

  - name: conn_without_subscriber
    description: At least 90% of connections have a subscriber. Check the format's fields.
    severity: warn
    table: conn_measures
    type: expect_column_values_to_be_between
    kwargs: {column: subscriber_share, min_value: 0.9}

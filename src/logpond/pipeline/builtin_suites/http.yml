# Checks on each day of web traffic. `table` may also be a small mart, such as host_traffic.
checks:
  - name: ranking_keeps_bytes
    description: The ranking holds all bytes of the published requests that have a URL.
    table: http_measures
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: ranked_bytes, column_B: published_bytes}

  - name: enrichment_keeps_rows
    description: Enrichment neither adds nor drops a request.
    table: http_measures
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: enriched_rows, column_B: published_rows}

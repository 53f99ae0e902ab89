# Every record is accounted for. A project cannot replace these checks, nor `--accept` waive them.
checks:
  - name: records_add_up
    description: Records read equal those landed, rejected, skipped and erased.
    table: source_measures
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: records_read, column_B: records_accounted}

  - name: rows_add_up
    description: Rows landed equal those published and the duplicates.
    table: source_measures
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: rows_landed, column_B: rows_accounted}

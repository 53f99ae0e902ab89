# Checks on every source's day. `type` and `kwargs` are a Great Expectations expectation, `where`
# picks the rows that it judges, and `severity` is fail (the default) or warn.
checks:
  - name: too_many_rejects
    description: At most 2% of a source's records are rejects. See landed.rejects.
    table: source_measures
    where: rejected >= 10 or rows_landed == 0
    type: expect_column_values_to_be_between
    kwargs: {column: reject_share, max_value: 0.02}
    show: [rejected, records_read]

  - name: many_rejects
    description: At most 0.5% of a source's records are rejects. See landed.rejects.
    severity: warn
    table: source_measures
    type: expect_column_values_to_be_between
    kwargs: {column: reject_share, max_value: 0.005}
    show: [rejected, records_read]

  - name: required_source_missing
    description: A required source has delivered records.
    table: source_measures
    where: is_required
    type: expect_column_values_to_be_between
    kwargs: {column: rows_landed, min_value: 1}

  - name: file_without_records
    description: Every file with lines in it has a record.
    severity: warn
    table: source_measures
    type: expect_column_values_to_be_between
    kwargs: {column: recordless_files, max_value: 0}

  - name: unusual_volume
    description: A source lands between half and twice its mean of the week before.
    severity: warn
    table: source_measures
    type: expect_column_values_to_be_between
    kwargs: {column: volume_ratio, min_value: 0.5, max_value: 2}
    show: [rows_landed]

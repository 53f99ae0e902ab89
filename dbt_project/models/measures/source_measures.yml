models:
  - name: source_measures
    description: One row per day and source, for the gate to judge. It is not published.
    data_tests:
      - has_grain: {arguments: {columns: [dt, source]}}
    columns:
      - {name: dt, data_type: string}
      - {name: source, data_type: string}
      - {name: records_read, data_type: bigint}
      - {name: rows_landed, data_type: bigint}
      - {name: rejected, data_type: bigint, description: "Rejects, with those that were erased or have expired."}
      - {name: duplicates, data_type: bigint}
      - {name: records_accounted, data_type: bigint, description: "Landed, rejected, skipped and erased."}
      - {name: rows_accounted, data_type: bigint, description: Published and duplicate.}
      - {name: reject_share, data_type: double, description: Rejects over records read.}
      - {name: volume_ratio, data_type: double, description: "Good records, erased or not, over their mean of the week before."}
      - {name: recordless_files, data_type: bigint, description: Files with lines but no record.}
      - {name: is_required, data_type: boolean, description: Whether the day needs this source.}

unit_tests:
  - name: ratios_are_null_where_there_is_nothing_to_divide_by
    model: source_measures
    given:
      - input: ref('load_audit')
        rows:
          - {dt: d, source: gw, records_read: 16, rows_landed: 8, rejected: 4, skipped: 1, erased: 3, duplicates: 2, rows_published: 6}
          - {dt: d, source: new, records_read: 0, rows_landed: 0, rejected: 0, skipped: 0, erased: 0, duplicates: 0, rows_published: 0}
      - input: source('inputs', 'ledger')
        rows:
          - {dt: d, source: gw, erased_rejects: 2, usual_rows: 18}
          - {dt: d, source: new, erased_rejects: 0, usual_rows: null}
    expect:
      rows:
        - {source: gw, rejected: 6, records_accounted: 16, rows_accounted: 8, reject_share: 0.375, volume_ratio: 0.5}
        - {source: new, rejected: 0, records_accounted: 0, rows_accounted: 0, reject_share: null, volume_ratio: null}

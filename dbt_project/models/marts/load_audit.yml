models:
  - name: load_audit
    description: One row per published day and source, accounting for every record.
    data_tests:
      - has_grain: {arguments: {columns: [dt, source]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: source, data_type: string, description: The source's name.}
      - {name: records_read, data_type: bigint, description: "rows_landed + rejected + skipped + erased, and once published also withdrawn."}
      - {name: rows_landed, data_type: bigint, description: rows_published + duplicates.}
      - {name: rejected, data_type: bigint, description: Bad records. They are in landed.rejects.}
      - {name: skipped, data_type: bigint, description: "Blank lines, comments, headers and titles."}
      - {name: erased, data_type: bigint, description: Records that erasure or retention keeps out.}
      - {name: duplicates, data_type: bigint, description: Landed rows that repeat an earlier line.}
      - {name: rows_published, data_type: bigint, description: Rows that the marts are made from.}

unit_tests:
  - name: the_audit_counts_the_files_and_not_the_ledger
    model: load_audit
    overrides:
      vars: {datasets: [http]}
    given:
      - input: source('inputs', 'ledger')
        rows:
          - {dt: "2024-03-01", source: gw, records_read: 99, skipped: 2, erased: 0}
          - {dt: "2024-03-01", source: absent, records_read: 0, skipped: 0, erased: 0}
      - input: source('inputs', 'landed_rejects')
        rows:
          - {dt: "2024-03-01", source: gw}
          - {dt: "2024-03-01", source: of another dataset}
      - input: source('http', 'landed')
        rows: [{dt: "2024-03-01", source: gw}, {dt: "2024-03-01", source: gw}, {dt: "2024-03-01", source: gw}]
      - input: ref('int_http_duplicates')
        rows: [{dt: "2024-03-01", source: gw, records: 1}]
      - input: ref('stg_http')
        rows: [{dt: "2024-03-01", source: gw}, {dt: "2024-03-01", source: gw}]
    expect:
      rows:
        - {source: gw, records_read: 99, rows_landed: 3, rejected: 1, skipped: 2, duplicates: 1, rows_published: 2}
        - {source: absent, records_read: 0, rows_landed: 0, rejected: 0, skipped: 0, duplicates: 0, rows_published: 0}

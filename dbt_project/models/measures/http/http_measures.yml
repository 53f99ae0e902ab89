models:
  - name: http_measures
    description: One row per day, for the gate to judge. It is not published.
    data_tests:
      - has_grain: {arguments: {columns: [dt]}}
    columns:
      - {name: dt, data_type: string}
      - {name: published_rows, data_type: bigint, description: "Requests, less duplicates."}
      - {name: enriched_rows, data_type: bigint, description: Rows written to http_enriched.}
      - {name: published_bytes, data_type: bigint, description: Bytes of the requests that have a URL.}
      - {name: ranked_bytes, data_type: bigint, description: Bytes written to url_traffic.}

unit_tests:
  - name: a_day_missing_from_a_mart_measures_zero
    model: http_measures
    given:
      - input: source('inputs', 'ledger')
        rows: [{dt: d1, dataset: http}, {dt: d1, dataset: http}, {dt: d2, dataset: call}]
      - input: ref('stg_http')
        rows: [{dt: d1, url: a, total_bytes: 5}, {dt: d1, url: null, total_bytes: 70}]
      - input: ref('url_traffic')
        rows: [{dt: d1, total_bytes: 4}]
      - input: ref('http_enriched')
        rows: []
    expect:
      rows:
        - {dt: d1, published_rows: 2, enriched_rows: 0, published_bytes: 5, ranked_bytes: 4}

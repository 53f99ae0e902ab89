models:
  - name: page_traffic
    description: One row per day, host and path that people viewed.
    data_tests:
      - has_grain: {arguments: {columns: [dt, host, path]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: host, data_type: string, description: The site's host.}
      - {name: path, data_type: string, description: "The URL's path, without its query."}
      - {name: page_views, data_type: bigint, description: Its views.}
      - {name: visitors, data_type: bigint, description: Distinct visitors. They cannot be added up across rows.}
      - {name: entries, data_type: bigint, description: Sessions that began there.}
      - {name: exits, data_type: bigint, description: Sessions that ended there.}

unit_tests:
  - name: a_page_can_be_both_entry_and_exit
    model: page_traffic
    given:
      - input: ref('page_views')
        rows:
          - {path: /a, visitor_id: x, page_no: 1, is_exit: false}
          - {path: /a, visitor_id: x, page_no: 2, is_exit: true}
          - {path: /a, visitor_id: y, page_no: 1, is_exit: false}
          - {path: /b, visitor_id: y, page_no: 2, is_exit: true}
    expect:
      rows:
        - {path: /a, page_views: 3, visitors: 2, entries: 2, exits: 1}
        - {path: /b, page_views: 1, visitors: 1, entries: 0, exits: 1}

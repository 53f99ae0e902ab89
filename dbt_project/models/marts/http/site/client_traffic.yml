models:
  - name: client_traffic
    description: One row per day, host, browser, OS, device and country.
    data_tests:
      - has_grain: {arguments: {columns: [dt, host, browser, os, device, country]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: host, data_type: string, description: The site's host.}
      - {name: browser, data_type: string, description: The browser's family. NULL where the log has no agent.}
      - {name: os, data_type: string, description: The operating system's family.}
      - {name: device, data_type: string, description: "desktop, mobile, tablet or other."}
      - {name: country, data_type: string, description: "The country's ISO code, if it is known."}
      - {name: page_views, data_type: bigint, description: Pages viewed.}
      - {name: visitors, data_type: bigint, description: Distinct visitors. They cannot be added up across rows.}

unit_tests:
  - name: clients_with_no_country_are_counted
    model: client_traffic
    given:
      - input: ref('page_views')
        rows:
          - {browser: Firefox, country: null, visitor_id: x}
          - {browser: Firefox, country: null, visitor_id: x}
          - {browser: Firefox, country: FR, visitor_id: y}
    expect:
      rows:
        - {country: null, page_views: 2, visitors: 1}
        - {country: FR, page_views: 1, visitors: 1}

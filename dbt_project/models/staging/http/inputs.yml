sources:
  - name: http
    schema: "{{ target.schema }}"
    tables:
      - name: landed
        identifier: "{{ var('prefix') }}landed_http"
        description: The build's days of landed.http.
      - name: rules
        identifier: "{{ var('prefix') }}rules"
        description: >
          The rule base. `kind` is page, prefix or domain. `match_key` is the text to compare:
          a page's address with no scheme, a prefix up to its last slash, or a domain.
      - name: instances
        identifier: "{{ var('prefix') }}instances"
        description: The instance base, one row per recognised URL.

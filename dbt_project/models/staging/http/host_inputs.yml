sources:
  - name: knowledge
    schema: "{{ target.schema }}"
    tables:
      - name: hosts
        identifier: "{{ var('prefix') }}logpond_hosts"
        description: >
          One row per host in a build's rows, with its registered domain and what the public lists
          say of it. `label_source` is `list` if they give it a category.
        columns:
          - {name: host, data_type: string}
          - {name: domain, data_type: string}
          - {name: category, data_type: string}
          - {name: site, data_type: string}
          - {name: label_source, data_type: string}

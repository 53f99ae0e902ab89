sources:
  - name: inputs
    description: What a build pinned, placed in its scratch schema before dbt starts.
    schema: "{{ target.schema }}"
    tables:
      - name: ledger
        identifier: "{{ var('prefix') }}ledger"
        description: The catalog's counts, one row per day and source in the build.
      - name: landed_rejects
        identifier: "{{ var('prefix') }}landed_rejects"
        description: The build's days of landed.rejects.

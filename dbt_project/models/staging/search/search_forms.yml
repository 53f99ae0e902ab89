sources:
  - name: search
    schema: "{{ target.schema }}"
    tables:
      - name: search_forms
        identifier: "{{ var('prefix') }}search_forms"
        description: The setting search_forms, one row per function and field.

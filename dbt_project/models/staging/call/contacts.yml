sources:
  - name: call
    schema: "{{ target.schema }}"
    tables:
      - name: contacts
        identifier: "{{ var('prefix') }}contacts"
        description: The contacts reference file, one row per phone number.

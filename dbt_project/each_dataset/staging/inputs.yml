sources:
  - name: DATASET
    schema: "{{ target.schema }}"
    tables:
      - name: landed
        identifier: "{{ var('prefix') }}landed_DATASET"
        description: The build's days of landed.DATASET.

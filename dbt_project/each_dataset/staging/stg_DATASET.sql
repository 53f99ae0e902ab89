-- One row per record that counts: the landed rows, less duplicates.
{{ without_duplicates(source('DATASET', 'landed'), ref('int_DATASET_duplicates')) }}

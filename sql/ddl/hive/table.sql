-- A table over Parquet that Logpond owns. Dropping it deletes no file, whatever the server's default.
{% from 'columns.sql' import column_list %}
create external table if not exists {{ name }} (
{{ column_list(table.columns, type_of) }})
comment {{ table.description | text }}
{% if by_day %}
partitioned by (dt string comment 'The day, as YYYY-MM-DD.')
{% endif %}
stored as parquet
location {{ location | text }}
tblproperties (
    'logpond.location' = {{ owner | text }},
    'discover.partitions' = 'false',
    'external.table.purge' = 'false'
)

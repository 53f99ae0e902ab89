-- A table over Parquet that Logpond owns. It is external, so dropping it deletes no file.
{% from 'columns.sql' import column_list %}
create external table if not exists {{ name }} (
{{ column_list(table.columns, type_of) }})
comment {{ table.description | text }}
{% if by_day %}
partitioned by (dt string comment 'The day, as YYYY-MM-DD.')
{% endif %}
stored as parquet
location {{ location | text }}
tblproperties ('logpond.location' = {{ owner | text }}, 'discover.partitions' = 'false')

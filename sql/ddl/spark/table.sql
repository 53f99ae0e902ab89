-- A table over Parquet that Logpond owns. It has a location, so dropping it deletes no file.
-- Only `using parquet` allows timestamp_ntz, which no session shifts into its own time zone.
{% from 'columns.sql' import column_list %}
create table if not exists {{ name }} (
{{ column_list(table.columns, type_of) }}
{% if by_day %}
    , dt string comment 'The day, as YYYY-MM-DD.'
{% endif %}
)
using parquet
{% if by_day %}
partitioned by (dt)
{% endif %}
comment {{ table.description | text }}
location {{ location | text }}
tblproperties ('logpond.location' = {{ owner | text }})

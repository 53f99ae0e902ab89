-- Columns that a table has gained. In older files they are NULL.
{% from 'columns.sql' import column_list %}
alter table {{ name }} add columns (
{{ column_list(columns, type_of) }}) cascade

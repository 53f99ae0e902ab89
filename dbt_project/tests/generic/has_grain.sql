{# No two rows of the model share these columns. #}
{% test has_grain(model, columns) %}
{%- set key = columns | join(', ') %}
select {{ key }}, count(*) as rows_found
from {{ model }}
{%- if target.type == 'duckdb' %}
-- Counting hashes first needs a fraction of the memory that counting long text does.
where hash({{ key }}) in (
    select hash({{ key }}) from {{ model }} group by all having count(*) > 1
)
{%- endif %}
group by {{ key }}
having count(*) > 1
{% endtest %}

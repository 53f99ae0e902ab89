{# A subscriber as the reference lists are keyed: in lower case, with no leading plus. #}
{% macro subscriber_key(column) -%}
lower(case when substr({{ column }}, 1, 1) = '+' then substr({{ column }}, 2) else {{ column }} end)
{%- endmacro %}


{# A category with no spaces, and a slash around each level: `Health > Clinics` is /health/clinics/. #}
{% macro category_path(column) -%}
'/' || translate(lower({{ column }}), '>:|. ', '////') || '/'
{%- endmacro %}


{# Whether one of `names`, which are SQL literals, is the category or one of its levels. #}
{% macro is_among(column, names) -%}
{%- if names and target is defined and target.type == 'duckdb' -%}
{#- DuckDB would work the column's path out again for each name. -#}
regexp_matches({{ category_path(column) }}, concat_ws('|'
    {%- for name in names %}, regexp_escape({{ category_path(name) }}){% endfor %}))
{%- else -%}
(
    1 = 0
    {%- for name in names %}
    or instr({{ category_path(column) }}, {{ category_path(name) }}) > 0
    {%- endfor %}
)
{%- endif -%}
{%- endmacro %}


{#
    A category's share of a subscriber's visits, blended with its share of their bytes. With no
    bytes at all, visits alone count. The queries behind `profile` and `audience` import this too.
#}
{% macro interest_score(bytes_weight) -%}
case
    when all_bytes = 0 then cast(visits as double) / all_visits
    else
        (1 - cast('{{ bytes_weight }}' as double)) * visits / all_visits
        + cast('{{ bytes_weight }}' as double) * total_bytes / all_bytes
end
{%- endmacro %}

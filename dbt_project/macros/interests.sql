{# A subscriber as the reference lists are keyed: in lower case, with no leading plus. #}
{% macro subscriber_key(column) -%}
lower(case when substr({{ column }}, 1, 1) = '+' then substr({{ column }}, 2) else {{ column }} end)
{%- endmacro %}


{# Whether a category is among `names`, which are SQL literals in lower case. #}
{% macro is_among(column, names) -%}
{% if names %}lower(trim({{ column }})) in ({{ names | join(', ') }}){% else %}1 = 0{% endif %}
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

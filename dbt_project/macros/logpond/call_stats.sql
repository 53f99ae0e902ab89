{# Each phone's daily call statistics, summed by the first `length` characters of dt. #}
{% macro logpond_call_stats(daily, period, length) -%}
select
    substr(dt, 1, {{ length }}) as {{ period }},
    phone,
    -- The name on the latest day that has one.
    substr(max(dt || name), 11) as name,
    cast(sum(calls_made) as bigint) as calls_made,
    cast(sum(calls_received) as bigint) as calls_received,
    cast(sum(calls) as bigint) as calls,
    cast(sum(duration_s) as bigint) as duration_s
from {{ daily }}
group by substr(dt, 1, {{ length }}), phone
{%- endmacro %}

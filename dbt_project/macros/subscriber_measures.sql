{# A day's records beside their count in a summary by subscriber, whose `column` holds it. #}
{% macro subscriber_measures(records, summary, column) -%}
with published as (
    select dt, count(*) as records, count(subscriber) as with_subscriber
    from {{ records }}
    group by dt
),

counted as (
    select dt, sum({{ column }}) as records from {{ summary }} group by dt
)

select
    published.dt,
    published.records as published_rows,
    coalesce(counted.records, 0) as counted_rows,
    cast(published.with_subscriber as double) / published.records as subscriber_share
from published
left join counted on published.dt = counted.dt
{%- endmacro %}

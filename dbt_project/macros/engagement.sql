{# Sums int_article_actions by day and `keys`. Hive reserves the word `reads`. #}
{% macro engagement_by(keys) -%}
with actions as (
    select * from {{ ref('int_article_actions') }}
)

select
    dt,
    {{ keys | join(',\n    ') }},
    sum(exposures) as exposures,
    sum(clicks) as clicks,
    sum(read_count) as {{ adapter.quote('reads') }},
    sum(collects) as collects,
    sum(shares) as shares,
    sum(read_ms) as read_ms,
    cast(sum(clicks) as double) / nullif(sum(exposures), 0) as click_rate,
    count(distinct user_id) as users
from actions
group by dt, {{ keys | join(', ') }}
{%- endmacro %}

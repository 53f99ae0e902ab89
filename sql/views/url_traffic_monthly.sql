-- One row per month and URL, ranked like marts.url_traffic, over the month's published days.
-- It has no subscriber count, since those of different days cannot be added up.
{% from 'ranking.sql' import rank_urls %}
with totals as (
    select
        substr(dt, 1, 7) as traffic_month,
        url,
        host,
        cast(sum(requests) as bigint) as requests,
        cast(sum(up_bytes) as bigint) as up_bytes,
        cast(sum(down_bytes) as bigint) as down_bytes,
        cast(sum(total_bytes) as bigint) as total_bytes
    from {{ marts }}.url_traffic
    group by substr(dt, 1, 7), url, host
)

{{ rank_urls(
    'totals',
    ['traffic_month', 'url', 'host', 'requests', 'up_bytes', 'down_bytes', 'total_bytes'],
    'traffic_month',
    settings.ranking,
) }}

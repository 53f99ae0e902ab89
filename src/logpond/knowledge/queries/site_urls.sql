{#
    The URLs of these `domains` since the day `since`, with all their traffic and the part that had
    no label. Hosts take turns, so that one with countless URLs leaves room for the others.
#}
{% from "domains.sql" import is_under with context %}
with queued as (
    select dt, url, requests, total_bytes from marts.crawl_queue where dt >= '{{ since }}'
),

totals as (
    select
        traffic.url,
        traffic.host,
        cast(sum(traffic.total_bytes) as bigint) as total_bytes,
        cast(sum(coalesce(queued.requests, 0)) as bigint) as queued_requests,
        cast(sum(coalesce(queued.total_bytes, 0)) as bigint) as queued_bytes
    from marts.url_traffic as traffic
    left join queued on traffic.dt = queued.dt and traffic.url = queued.url
    where traffic.dt >= '{{ since }}' and {{ is_under('traffic.host', domains) }}
    group by traffic.url, traffic.host
)

select url, host, total_bytes, queued_requests, queued_bytes, turn
from (
    select totals.*, row_number() over (partition by host order by total_bytes desc, url) as turn
    from totals
) as ranked
order by turn, total_bytes desc, url
limit {{ most }}

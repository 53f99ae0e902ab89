/* The twenty URLs that led the ranking on the latest published day. */
with latest as (
    select max(dt) as dt from marts.day_status where dataset = 'http' and published_at is not null
)

select traffic.traffic_rank, traffic.url, traffic.requests, traffic.total_bytes
from marts.url_traffic as traffic
inner join latest on traffic.dt = latest.dt
where traffic.traffic_rank <= 20
order by traffic_rank

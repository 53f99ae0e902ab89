/* The hosts that a new rule would help most: those with the most unlabelled bytes on the latest day. */
with latest as (
    select max(dt) as dt from marts.day_status where dataset = 'http' and published_at is not null
)

select requests.host, cast(sum(requests.up_bytes + requests.down_bytes) as bigint) as total_bytes
from marts.http_enriched as requests
inner join latest on requests.dt = latest.dt
where requests.category is null and requests.host is not null
group by requests.host
order by total_bytes desc, host
limit 20

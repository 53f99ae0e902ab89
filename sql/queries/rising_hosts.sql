/* The hosts whose bytes on the latest day most exceed their mean of the six days before. */
with days as (
    select dt, row_number() over (order by dt desc) as age
    from marts.day_status
    where dataset = 'http' and published_at is not null
),

hosts as (
    select
        traffic.host,
        cast(sum(case when days.age = 1 then traffic.total_bytes else 0 end) as bigint) as latest_bytes,
        cast(sum(case when days.age > 1 then traffic.total_bytes else 0 end) as double) / 6 as usual_bytes
    from marts.host_traffic as traffic
    inner join days on traffic.dt = days.dt
    where days.age <= 7 and traffic.host is not null
    group by traffic.host
)

select host, latest_bytes, usual_bytes, latest_bytes - usual_bytes as gain
from hosts
order by gain desc, host
limit 10

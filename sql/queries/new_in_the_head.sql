/* URLs in the latest day's head that were not in the head on the published day before. */
with days as (
    select dt, row_number() over (order by dt desc) as age
    from marts.day_status
    where dataset = 'http' and published_at is not null
)

select traffic.url, min(traffic.traffic_rank) as traffic_rank
from marts.url_traffic as traffic
inner join days on traffic.dt = days.dt
where days.age <= 2 and traffic.is_head
group by traffic.url
having max(days.age) = 1
order by traffic_rank
limit 20

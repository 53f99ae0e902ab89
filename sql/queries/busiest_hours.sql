/* Each region's three busiest local hours. */
with hourly as (
    select
        coalesce(region, '(none)') as region, event_hour, cast(sum(total_bytes) as bigint) as total_bytes
    from marts.category_traffic
    group by coalesce(region, '(none)'), event_hour
),

ranked as (
    select
        hourly.*,
        row_number() over (partition by region order by total_bytes desc, event_hour) as place
    from hourly
)

select region, place, event_hour, total_bytes
from ranked
where place <= 3
order by region, place

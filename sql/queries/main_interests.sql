/* How many subscribers had each category as their strongest interest on the latest day. */
with latest as (
    select max(dt) as dt from marts.day_status where dataset = 'http' and published_at is not null
),

visits as (
    select interests.subscriber, interests.category, sum(interests.visits) as visits
    from marts.subscriber_interest as interests
    inner join latest on interests.dt = latest.dt
    group by interests.subscriber, interests.category
),

ranked as (
    select category, row_number() over (partition by subscriber order by visits desc, category) as place
    from visits
)

select category, count(*) as subscribers
from ranked
where place = 1
group by category
order by subscribers desc, category

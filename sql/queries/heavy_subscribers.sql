/* The ten subscribers who moved the most bytes, and on how many days they were active. */
select subscriber, cast(sum(total_bytes) as bigint) as total_bytes, count(*) as active_days
from marts.subscriber_traffic
where subscriber is not null
group by subscriber
order by total_bytes desc, subscriber
limit 10

/* How few URLs carry most of the traffic, day by day. */
select
    dt,
    count(*) as urls,
    count(case when is_head then 1 end) as head_urls,
    max(case when is_head then cumulative_share end) as head_share
from marts.url_traffic
group by dt
order by dt

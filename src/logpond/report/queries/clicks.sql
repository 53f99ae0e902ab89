-- Exposures and clicks, by recommendation algorithm and again by channel.
select 'algorithm' as split_by, algorithm as name, sum(exposures) as exposures, sum(clicks) as clicks
from marts.algorithm_engagement
where dt between '{first}' and '{last}'
group by algorithm
union all
select 'channel' as split_by, channel_id as name, sum(exposures) as exposures, sum(clicks) as clicks
from marts.channel_engagement
where dt between '{first}' and '{last}'
group by channel_id

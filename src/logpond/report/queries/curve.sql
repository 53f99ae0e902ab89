-- The last day's cumulative curve, at sample ranks and at the ends of the head and the tail.
select traffic_rank, cumulative_share, case when is_head then 1 else 0 end as in_head
from marts.url_traffic
where dt = '{last}' and traffic_rank in ({ranks})
union all
select
    max(traffic_rank) as traffic_rank,
    max(cumulative_share) as cumulative_share,
    case when is_head then 1 else 0 end as in_head
from marts.url_traffic
where dt = '{last}'
group by is_head

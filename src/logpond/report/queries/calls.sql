-- Calls by day. A call is made once, but its seconds count for each of its sides.
select dt, sum(calls_made) as calls, sum(calls) as sides, sum(duration_s) as side_seconds
from marts.call_stats_daily
where dt between '{first}' and '{last}'
group by dt

-- Each day's calls. Every call has exactly one outgoing leg, so it counts once.
select dt, count(*) as calls, sum(duration_s) as duration_s
from marts.call_legs
where dt between '{first}' and '{last}' and direction = 'out'
group by dt

-- How many records each source had rejected, for each reason.
select source, reason, count(*) as records, max(dt) as last_seen
from landed.rejects
where dt between '{first}' and '{last}'{scope}
group by source, reason
order by records desc, source, reason
limit 200

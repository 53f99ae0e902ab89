/* Why lines were rejected, by source, and over which days. */
select source, reason, count(*) as rejected, min(dt) as first_day, max(dt) as last_day
from landed.rejects
group by source, reason
order by rejected desc, source, reason
limit 20

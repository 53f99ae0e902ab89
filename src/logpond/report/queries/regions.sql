-- Traffic by region, over all days.
select region, sum(requests) as requests, sum(total_bytes) as total_bytes
from marts.category_traffic
where dt between '{first}' and '{last}'
group by region

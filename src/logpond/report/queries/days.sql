-- Each day's traffic, by category.
select dt, category, sum(requests) as requests, sum(total_bytes) as total_bytes
from marts.category_traffic
where dt between '{first}' and '{last}'
group by dt, category

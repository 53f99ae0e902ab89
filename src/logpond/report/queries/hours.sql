-- Traffic by local hour and category, over all days.
select event_hour, category, sum(requests) as requests, sum(total_bytes) as total_bytes
from marts.category_traffic
where dt between '{first}' and '{last}'
group by event_hour, category

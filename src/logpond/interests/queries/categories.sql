-- The categories and regions that have interests in a window.
select distinct lower(trim(category)) as category, lower(region) as region
from marts.subscriber_interest
where dt between '{{ window.first }}' and '{{ window.last }}'

-- How often each function's criteria were used.
select function_name, criterion, sum(uses) as uses
from marts.search_criteria
where dt between '{first}' and '{last}'
group by function_name, criterion
order by uses desc, function_name, criterion
limit 2000

-- The busiest search functions. A search with no criteria counts too.
select function_name, sum(searches) as searches
from marts.search_combinations
where dt between '{first}' and '{last}'
group by function_name
order by searches desc, function_name
limit 6

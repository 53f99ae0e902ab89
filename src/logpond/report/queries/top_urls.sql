-- The heaviest URLs of the recent days, by the project's ranking measure.
select url, sum(requests) as requests, sum(total_bytes) as total_bytes, sum({by}) as weight
from marts.url_traffic
where dt between '{recent}' and '{last}'
group by url
order by weight desc, url
limit 10

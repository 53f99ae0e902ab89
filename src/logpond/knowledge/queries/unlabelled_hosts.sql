{# The crawl queue since the day `since` by host, heaviest first. #}
select host, requests, total_bytes
from (
    select
        traffic.host,
        cast(sum(traffic.requests) as bigint) as requests,
        cast(sum(traffic.total_bytes) as bigint) as total_bytes
    from marts.url_traffic as traffic
    inner join marts.crawl_queue as queued on traffic.dt = queued.dt and traffic.url = queued.url
    where traffic.dt >= '{{ since }}' and queued.dt >= '{{ since }}'
    group by traffic.host
) as totals
order by total_bytes desc, host
limit {{ most }}

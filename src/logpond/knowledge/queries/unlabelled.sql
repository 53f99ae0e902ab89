{# The crawl queue since the day `since`, heaviest first. #}
select url, requests, subscribers, total_bytes
from (
    select
        url,
        cast(sum(requests) as bigint) as requests,
        max(subscribers) as subscribers,
        cast(sum(total_bytes) as bigint) as total_bytes
    from marts.crawl_queue
    where dt >= '{{ since }}'
    group by url
) as totals
order by total_bytes desc, url

{#
    The part of the crawl queue since the day `since` that may be fetched: head URLs first, then
    the heaviest. Days' subscribers are not added up, since one person may come back every day.
#}
select url, in_head, total_bytes
from (
    select
        url,
        max(case when is_head then 1 else 0 end) as in_head,
        max(served_subscribers) as served_subscribers,
        cast(sum(total_bytes) as bigint) as total_bytes
    from marts.crawl_queue
    where dt >= '{{ since }}'
    group by url
) as totals
where served_subscribers >= {{ min_subscribers }}
order by in_head desc, total_bytes desc, url

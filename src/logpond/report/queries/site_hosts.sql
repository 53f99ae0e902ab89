-- The busiest sites. One that was asked for comes first.
select place, host, requests, host_count, all_requests
from (
    select
        host,
        requests,
        row_number() over (
            order by case when host = {wanted} then 0 else 1 end, page_views desc, requests desc, host
        ) as place,
        count(*) over () as host_count,
        sum(requests) over () as all_requests
    from (
        select coalesce(host, '') as host, sum(page_views) as page_views, sum(requests) as requests
        from {site_traffic} t
        where dt between '{first}' and '{last}'
        group by coalesce(host, '')
    ) hosts
) ranked
where place <= 200

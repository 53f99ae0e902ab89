-- Stands in for marts.site_traffic, which has no source. A day and host has up to three rows.
select
    dt, host, sum(requests) as requests, sum(total_bytes) as total_bytes,
    sum(case when robot is not null then requests else 0 end) as robot_requests,
    sum(case when status between 400 and 499 then requests else 0 end) as client_errors,
    sum(case when status between 500 and 599 then requests else 0 end) as server_errors,
    0 as page_views, 0 as visitors, 0 as sessions, 0 as bounces
from marts.request_traffic where source = {source} group by dt, host
union all
select dt, host, 0, 0, 0, 0, 0, count(*), count(distinct visitor_id), 0, 0
from marts.page_views where source = {source} group by dt, host
union all
select dt, host, 0, 0, 0, 0, 0, 0, 0, count(*), sum(case when is_bounce then 1 else 0 end)
from marts.sessions where source = {source} group by dt, host

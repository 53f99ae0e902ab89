-- Each site's days, with those of the previous period.
select
    site, dt, sum(visitors) as visitors, sum(page_views) as page_views, sum(sessions) as sessions,
    sum(bounces) as bounces, sum(requests) as requests, sum(robot_requests) as robot_requests,
    sum(client_errors) as client_errors, sum(server_errors) as server_errors,
    sum(total_bytes) as total_bytes
from {site_traffic} t
group by site, dt

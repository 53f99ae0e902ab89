{%- set grain = 'dt, source, host, event_hour, status, robot, robot_kind, error_path, error_referrer, duration_ms' -%}

with requests as (
    select
        dt, source, host, status, robot, robot_kind, duration_ms, total_bytes,
        hour(local_time) as event_hour,
        case when status >= 400 then path end as error_path,
        case when status >= 400 then referrer end as error_referrer,
        {{ site_route('path') }} as route
    from {{ ref('stg_site_requests') }}
),

counted as (
    select {{ grain }}, route, count(*) as requests, sum(total_bytes) as total_bytes
    from requests
    group by {{ grain }}, route
),

routes as (
    select
        dt,
        host as route_host,
        route as busy_route,
        row_number() over (partition by dt, host order by sum(requests) desc, route) as route_rank
    from counted
    where route is not null
    group by dt, host, route
),

busiest as (
    select dt as route_dt, route_host, busy_route
    from routes
    where route_rank <= {{ var('site').max_routes }}
),

bounded as (
    select
        {{ grain }}, requests, total_bytes,
        case when route is not null then coalesce(busy_route, '(other)') end as route
    from counted
    left join busiest on dt = route_dt and host = route_host and route = busy_route
)

select {{ grain }}, route, sum(requests) as requests, sum(total_bytes) as total_bytes
from bounded
group by {{ grain }}, route

with traffic as (
    select * from {{ ref('request_traffic') }}
)

select
    dt,
    host,
    robot,
    robot_kind as kind,
    sum(requests) as requests,
    sum(total_bytes) as total_bytes
from traffic
where robot is not null
group by dt, host, robot, robot_kind

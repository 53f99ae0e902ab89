with requests as (
    select * from {{ ref('stg_http') }}
)

select
    dt,
    url,
    host,
    count(*) as requests,
    count(distinct subscriber) as subscribers,
    sum(up_bytes) as up_bytes,
    sum(down_bytes) as down_bytes,
    sum(total_bytes) as total_bytes
from requests
where url is not null
group by dt, url, host

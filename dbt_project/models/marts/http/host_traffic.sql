with requests as (
    select * from {{ ref('stg_http') }}
)

select
    dt,
    source,
    region,
    host,
    count(*) as requests,
    count(distinct subscriber) as subscribers,
    sum(total_bytes) as total_bytes
from requests
group by dt, source, region, host

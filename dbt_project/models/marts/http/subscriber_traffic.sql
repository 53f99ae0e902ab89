with requests as (
    select * from {{ ref('stg_http') }}
)

select
    dt,
    subscriber,
    count(*) as requests,
    sum(up_bytes) as up_bytes,
    sum(down_bytes) as down_bytes,
    sum(total_bytes) as total_bytes
from requests
group by dt, subscriber

with requests as (
    select * from {{ ref('stg_http') }}
),

-- Two plain sums spill to disk far better than count(distinct) does, where URLs are many.
by_subscriber as (
    select
        dt,
        url,
        host,
        subscriber,
        count(*) as requests,
        cast(sum(up_bytes) as bigint) as up_bytes,
        cast(sum(down_bytes) as bigint) as down_bytes,
        cast(sum(total_bytes) as bigint) as total_bytes
    from requests
    where url is not null
    group by dt, url, host, subscriber
)

select
    dt,
    url,
    host,
    cast(sum(requests) as bigint) as requests,
    count(subscriber) as subscribers,
    cast(sum(up_bytes) as bigint) as up_bytes,
    cast(sum(down_bytes) as bigint) as down_bytes,
    cast(sum(total_bytes) as bigint) as total_bytes
from by_subscriber
group by dt, url, host

with connections as (
    select * from {{ ref('stg_conn') }}
)

select
    dt,
    subscriber,
    count(*) as connections,
    count(distinct server_ip) as servers,
    sum(up_bytes) as up_bytes,
    sum(down_bytes) as down_bytes,
    sum(up_bytes + down_bytes) as total_bytes,
    -- Summed in whole microseconds, since a sum of doubles depends on the order of the rows.
    cast(coalesce(sum(cast(round(duration_s * 1000000) as decimal(28, 0))), 0) as double) / 1000000
        as duration_s
from connections
group by dt, subscriber

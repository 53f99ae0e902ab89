with requests as (
    select * from {{ ref('http_enriched') }}
),

totals as (
    select
        dt,
        coalesce(label_source, 'none') as label_source,
        count(*) as requests,
        cast(sum(up_bytes + down_bytes) as bigint) as total_bytes
    from requests
    group by dt, coalesce(label_source, 'none')
)

select
    dt,
    label_source,
    requests,
    total_bytes,
    cast(requests as double) / sum(requests) over (partition by dt) as request_share,
    cast(total_bytes as double) / nullif(sum(total_bytes) over (partition by dt), 0) as byte_share
from totals

with days as (
    select distinct dt from {{ source('inputs', 'ledger') }} where dataset = 'http'
),

published as (
    select
        dt,
        count(*) as requests,
        sum(case when url is not null then total_bytes else 0 end) as url_bytes
    from {{ ref('stg_http') }}
    group by dt
),

ranked as (
    select dt, sum(total_bytes) as url_bytes from {{ ref('url_traffic') }} group by dt
),

enriched as (
    select dt, count(*) as requests from {{ ref('http_enriched') }} group by dt
)

select
    days.dt,
    coalesce(published.requests, 0) as published_rows,
    coalesce(enriched.requests, 0) as enriched_rows,
    coalesce(published.url_bytes, 0) as published_bytes,
    coalesce(ranked.url_bytes, 0) as ranked_bytes
from days
left join published on days.dt = published.dt
left join ranked on days.dt = ranked.dt
left join enriched on days.dt = enriched.dt

{%- set ranked_by = var('ranking').by -%}

with requests as (
    select * from {{ ref('http_enriched') }}
),

hosts as (
    select * from {{ source('knowledge', 'hosts') }}
),

totals as (
    select
        requests.dt,
        coalesce(hosts.domain, requests.host) as domain,  -- noqa: RF04
        count(distinct requests.subscriber) as subscribers,
        count(*) as requests,
        sum(requests.up_bytes) as up_bytes,
        sum(requests.down_bytes) as down_bytes,
        cast(sum(requests.up_bytes + requests.down_bytes) as bigint) as total_bytes,
        sum(case when requests.label_source is null then 1 else 0 end) as unlabelled_requests,
        sum(case
            when requests.label_source is null then requests.up_bytes + requests.down_bytes else 0
        end) as unlabelled_bytes
    from requests
    left join hosts on requests.host = hosts.host
    where requests.host is not null
    group by requests.dt, coalesce(hosts.domain, requests.host)
)

select
    totals.*,
    row_number() over (partition by dt order by {{ ranked_by }} desc, domain) as traffic_rank,
    cast(total_bytes as double) / nullif(sum(total_bytes) over (partition by dt), 0) as byte_share
from totals

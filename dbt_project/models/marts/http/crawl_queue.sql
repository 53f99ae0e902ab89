with traffic as (
    select * from {{ ref('url_traffic') }}
),

requests as (
    select * from {{ ref('http_enriched') }}
),

unlabelled as (
    select
        dt,
        url,
        count(distinct case when {{ is_replayable() }} then subscriber end) as served_subscribers
    from requests
    where label_source is null
    group by dt, url
)

select
    traffic.dt,
    traffic.url,
    traffic.requests,
    traffic.subscribers,
    traffic.total_bytes,
    traffic.traffic_rank,
    traffic.is_head,
    unlabelled.served_subscribers
from traffic
inner join unlabelled on traffic.dt = unlabelled.dt and traffic.url = unlabelled.url

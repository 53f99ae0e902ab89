with traffic as (
    select * from {{ ref('url_traffic') }}
),

requests as (
    select * from {{ ref('http_enriched') }}
),

-- In two steps, for the reason that int_url_totals gives.
served as (
    select distinct dt, url, case when {{ is_replayable() }} then subscriber end as subscriber
    from requests
    where label_source is null
),

unlabelled as (
    select dt, url, count(subscriber) as served_subscribers
    from served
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

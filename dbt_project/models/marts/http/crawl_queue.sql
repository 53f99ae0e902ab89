with traffic as (
    select * from {{ ref('url_traffic') }}
),

labels as (
    select * from {{ ref('int_url_labels') }}
)

select
    traffic.dt,
    traffic.url,
    traffic.requests,
    traffic.subscribers,
    traffic.total_bytes,
    traffic.traffic_rank,
    traffic.is_head
from traffic
left join labels on traffic.url = labels.url
where labels.url is null

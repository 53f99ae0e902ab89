with requests as (
    select * from {{ ref('http_enriched') }}
)

select
    dt,
    hour(local_time) as event_hour,
    region,
    category,
    count(*) as requests,
    count(distinct subscriber) as subscribers,
    sum(up_bytes + down_bytes) as total_bytes
from requests
group by dt, hour(local_time), region, category

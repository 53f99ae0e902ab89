with viewed as (
    select * from {{ ref('page_views') }}
)

select
    dt,
    host,
    browser,
    os,
    device,
    country,
    count(*) as page_views,
    count(distinct visitor_id) as visitors
from viewed
group by dt, host, browser, os, device, country

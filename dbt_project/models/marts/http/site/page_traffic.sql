with viewed as (
    select * from {{ ref('page_views') }}
)

select
    dt,
    host,
    path,
    count(*) as page_views,
    count(distinct visitor_id) as visitors,
    sum(case when page_no = 1 then 1 else 0 end) as entries,
    sum(case when is_exit then 1 else 0 end) as exits
from viewed
group by dt, host, path

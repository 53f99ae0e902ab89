with legs as (
    select * from {{ ref('call_legs') }}
)

select
    dt,
    phone,
    name,
    count(case when direction = 'out' then 1 end) as calls_made,
    count(case when direction = 'in' then 1 end) as calls_received,
    count(*) as calls,
    sum(duration_s) as duration_s
from legs
group by dt, phone, name

with lookups as (
    select * from {{ ref('stg_dns') }}
)

select
    dt,
    subscriber,
    count(*) as lookups,
    count(distinct query) as distinct_names,
    count(case when upper(response_code) not in ('NOERROR', '0') then 1 end) as failed,
    count(case when response_code is null then 1 end) as unanswered
from lookups
group by dt, subscriber

with referred as (
    select dt, host, status, error_path, error_referrer, sum(requests) as requests
    from {{ ref('request_traffic') }}
    where status between 400 and 599
    group by dt, host, status, error_path, error_referrer
),

ranked as (
    select
        referred.*,
        row_number() over (
            partition by dt, host, status, error_path
            order by case when error_referrer is null then 0 else requests end desc, error_referrer
        ) as referrer_rank
    from referred
)

select
    dt,
    host,
    status,
    error_path as path,
    sum(requests) as requests,
    max(case when referrer_rank = 1 then error_referrer end) as referrer
from ranked
group by dt, host, status, error_path

with published as (
    select
        dt,
        sum(case when caller = callee then 1 else 2 end) as sides,
        max(duration_s) as longest_s
    from {{ ref('stg_call') }}
    group by dt
),

counted as (
    select dt, sum(calls) as sides from {{ ref('call_stats_daily') }} group by dt
)

select
    published.dt,
    published.sides as published_sides,
    coalesce(counted.sides, 0) as counted_sides,
    published.longest_s
from published
left join counted on published.dt = counted.dt

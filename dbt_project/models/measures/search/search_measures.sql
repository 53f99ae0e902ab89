with published as (
    select dt, sum({{ item_count('criteria') }}) as uses from {{ ref('stg_search') }} group by dt
),

counted as (
    select dt, sum(uses) as uses from {{ ref('search_criteria') }} group by dt
)

select
    published.dt,
    published.uses as published_uses,
    coalesce(counted.uses, 0) as counted_uses
from published
left join counted on published.dt = counted.dt

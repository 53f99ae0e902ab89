with searches as (
    select * from {{ ref('stg_search') }}
),

combinations as (
    select dt, function_name, criteria, count(*) as searches
    from searches
    group by dt, function_name, criteria
)

select
    dt,
    function_name,
    criteria,
    {{ item_count('criteria') }} as criteria_count,
    searches,
    cast(searches as double) / sum(searches) over (partition by dt, function_name) as search_share
from combinations

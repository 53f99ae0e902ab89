with combinations as (
    select * from {{ ref('search_combinations') }}
),

with_totals as (
    select
        dt,
        function_name,
        criteria,
        searches,
        sum(searches) over (partition by dt, function_name) as function_searches
    from combinations
)

select
    with_totals.dt,
    with_totals.function_name,
    items.item as criterion,
    sum(with_totals.searches) as uses,
    cast(sum(with_totals.searches) as double) / with_totals.function_searches as search_share,
    with_totals.function_searches
from with_totals
{{ each_item('with_totals.criteria') }}
group by with_totals.dt, with_totals.function_name, items.item, with_totals.function_searches

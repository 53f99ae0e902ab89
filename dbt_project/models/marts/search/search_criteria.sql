with combinations as (
    select * from {{ ref('search_combinations') }}
),

forms as (
    select * from {{ source('search', 'search_forms') }}
),

with_totals as (
    select
        dt,
        function_name,
        criteria,
        searches,
        sum(searches) over (partition by dt, function_name) as function_searches
    from combinations
),

by_criterion as (
    select
        with_totals.dt, with_totals.function_name, items.item as criterion,
        with_totals.searches, with_totals.function_searches
    from with_totals
    {{ each_item('with_totals.criteria') }}

    union all
    -- A field that nobody uses is in no log.
    select
        with_totals.dt, with_totals.function_name, forms.criterion,
        cast(0 as bigint) as searches, with_totals.function_searches
    from with_totals
    inner join forms on with_totals.function_name = forms.function_name
)

select
    dt,
    function_name,
    criterion,
    sum(searches) as uses,
    cast(sum(searches) as double) / function_searches as search_share,
    function_searches
from by_criterion
group by dt, function_name, criterion, function_searches

{%- set tree = interest_tree() -%}

with behaviour as (
    select * from {{ ref('int_behaviour') }} where withheld is null and visits > 0
),

-- Only a tree reads it, but dbt must see the ref while there is none.
unlabelled as (  -- noqa: ST03
    select * from {{ ref('int_behaviour_context') }} where category is null and visits > 0
),

classed as (
    select dt, subscriber, region, category, 'observed' as basis, visits, total_bytes
    from behaviour
    where category is not null
    {%- if tree %}

    union all

    select dt, subscriber, region, category, 'predicted' as basis, visits, total_bytes
    from (
        select dt, subscriber, region, {{ tree }} as category, visits, total_bytes from unlabelled
    ) as predicted
    -- A tree may be older than the setting that made one of its classes sensitive.
    where not ({{ is_among('category', var('sensitive_categories')) }})
    {%- endif %}
),

totals as (
    select
        dt, subscriber, region, category, basis,
        sum(visits) as visits,
        sum(total_bytes) as total_bytes
    from classed
    group by dt, subscriber, region, category, basis
),

shares as (
    select
        totals.*,
        sum(visits) over (partition by dt, subscriber) as all_visits,
        sum(total_bytes) over (partition by dt, subscriber) as all_bytes
    from totals
)

select
    dt,
    subscriber,
    category,
    visits,
    total_bytes,
    {{ interest_score(var('bytes_weight')) }} as score,
    basis,
    region
from shares

with published as (
    select
        dt,
        sum({{ item_count('article_ids') }}) as actions,
        avg(cast(case when user_id is null or article_ids is null then 1 else 0 end as double))
            as incomplete_share
    from {{ ref('stg_user_action') }}
    where action in ('exposure', 'click', 'read', 'collect', 'share')
    group by dt
),

counted as (
    select dt, sum(exposures + clicks + {{ adapter.quote('reads') }} + collects + shares) as actions
    from {{ ref('article_engagement') }}
    group by dt
)

select
    published.dt,
    published.actions as published_actions,
    coalesce(counted.actions, 0) as counted_actions,
    published.incomplete_share
from published
left join counted on published.dt = counted.dt

with actions as (
    select * from {{ ref('stg_user_action') }}
),

-- An exposure lists several articles, and counts once for each.
by_article as (
    select
        actions.dt,
        actions.event_time,
        actions.user_id,
        items.item as article_id,
        actions.channel_id,
        actions.algorithm,
        actions.action,
        actions.read_ms
    from actions
    {{ each_item('actions.article_ids') }}
    where actions.action in ('exposure', 'click', 'read', 'collect', 'share')
)

select
    dt,
    user_id,
    article_id,
    channel_id,
    algorithm,
    count(case when action = 'exposure' then 1 end) as exposures,
    count(case when action = 'click' then 1 end) as clicks,
    count(case when action = 'read' then 1 end) as read_count,
    count(case when action = 'collect' then 1 end) as collects,
    count(case when action = 'share' then 1 end) as shares,
    cast(coalesce(sum(case when action = 'read' then read_ms end), 0) as bigint) as read_ms,
    max(event_time) as last_action_at
from by_article
group by dt, user_id, article_id, channel_id, algorithm

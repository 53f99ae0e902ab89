with actions as (
    select * from {{ ref('int_article_actions') }}
)

select
    dt,
    user_id,
    article_id,
    sum(exposures) as exposures,
    sum(clicks) as clicks,
    sum(read_count) as {{ adapter.quote('reads') }},
    sum(collects) as collects,
    sum(shares) as shares,
    sum(read_ms) as read_ms,
    max(last_action_at) as last_action_at
from actions
where user_id is not null
group by dt, user_id, article_id

with interests as (
    select * from {{ ref('subscriber_interest') }}
),

opt_outs as (
    select * from {{ source('interests', 'opt_outs') }}
),

steps as (
    select
        dt,
        sum(requests) as requests,
        sum(
            no_subscriber + no_device + thinned + opted_out + sensitive_visits
            + labelled_visits + unlabelled_visits
        ) as accounted_for,
        sum(labelled_visits) as labelled_visits,
        sum(unlabelled_visits) as unlabelled_visits
    from {{ ref('behaviour_steps') }}
    group by dt
),

profiled as (
    select
        interests.dt,
        sum(case when interests.basis = 'observed' then interests.visits end) as observed_visits,
        sum(case when interests.basis = 'predicted' then interests.visits end) as predicted_visits,
        sum(case
            when opt_outs.subscriber_key is not null then 1
            when {{ is_among('interests.category', var('sensitive_categories')) }} then 1
        end) as forbidden_rows
    from interests
    left join opt_outs on {{ subscriber_key('interests.subscriber') }} = opt_outs.subscriber_key
    group by interests.dt
)

select
    steps.*,
    coalesce(profiled.observed_visits, 0) as observed_visits,
    coalesce(profiled.predicted_visits, 0) as predicted_visits,
    coalesce(profiled.forbidden_rows, 0) as forbidden_rows
from steps
left join profiled on steps.dt = profiled.dt

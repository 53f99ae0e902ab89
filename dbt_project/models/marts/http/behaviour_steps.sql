with requests as (
    select * from {{ ref('stg_http') }} where {{ var('interests_enabled') | lower }}
),

behaviour as (
    select * from {{ ref('int_behaviour') }}
),

offered as (
    select
        dt,
        source,
        count(*) as requests,
        count(*) - count(subscriber) as no_subscriber,
        sum(
            case when subscriber is not null and {{ lacks_device('requests') }} then 1 else 0 end
        ) as no_device
    from requests
    group by dt, source
),

used as (
    select
        dt,
        source,
        sum(requests - visits) as thinned,
        sum(case when withheld = 'opted_out' then visits end) as opted_out,
        sum(case when withheld = 'sensitive' then visits end) as sensitive_visits,
        sum(case when withheld is null and category is not null then visits end) as labelled_visits,
        sum(case when withheld is null and category is null then visits end) as unlabelled_visits
    from behaviour
    group by dt, source
)

select
    offered.*,
    coalesce(used.thinned, 0) as thinned,
    coalesce(used.opted_out, 0) as opted_out,
    coalesce(used.sensitive_visits, 0) as sensitive_visits,
    coalesce(used.labelled_visits, 0) as labelled_visits,
    coalesce(used.unlabelled_visits, 0) as unlabelled_visits
from offered
left join used on offered.dt = used.dt and offered.source = used.source

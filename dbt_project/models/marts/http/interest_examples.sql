with behaviour as (
    select * from {{ ref('int_behaviour_context') }}
)

select
    dt,
    subscriber,
    category,
    sampled_requests as requests,
    sampled_visits as visits,
    event_hour,
    event_weekday,
    network,
    region,
    place,
    age,
    gender,
    occupation,
    education,
    device_kind,
    device_brand,
    device_size
from behaviour
where category is not null and sampled_requests > 0

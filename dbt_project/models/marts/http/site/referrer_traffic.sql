with visits as (
    select * from {{ ref('sessions') }}
)

select
    dt,
    host,
    channel,
    referrer_host,
    campaign,
    count(*) as sessions,
    count(distinct visitor_id) as visitors
from visits
group by dt, host, channel, referrer_host, campaign

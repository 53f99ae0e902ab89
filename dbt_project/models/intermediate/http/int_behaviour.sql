{%- set circumstances =
    'dt, source, region, subscriber, device_id, user_agent, cell, network, event_hour, category'
-%}
{%- set has_tree = 'true' if interest_tree() else 'false' -%}
{%- set context = {
    'device_id': 'device_id',
    'user_agent': 'user_agent' if var('match_agents') else 'cast(null as string)',
    'cell': 'cell',
    'network': 'network',
    'event_hour': 'hour(local_time)',
} -%}

with unlabelled as (
    select * from {{ ref('stg_http') }} where {{ var('interests_enabled') | lower }}
),

requests as (
    {{ logpond_with_labels(
        'unlabelled', ref('int_url_labels'), ref('int_page_labels'), source('knowledge', 'hosts')
    ) }}
),

opt_outs as (
    select * from {{ source('interests', 'opt_outs') }}
),

-- Line hashes are uniform, so those below a limit are a fair sample that needs no sort.
sampling as (
    select
        dt,
        case
            when sum(records_read) <= {{ var('sample_per_day') }} then 'g'
            else
                lower(lpad(hex(cast(
                    floor(4294967296e0 * {{ var('sample_per_day') }} / sum(records_read)) as bigint
                )), 8, '0'))
        end as hash_limit
    from {{ source('inputs', 'ledger') }}
    where dataset = 'http'
    group by dt
),

sampled as (
    select
        requests.*,
        case when requests.line_hash < sampling.hash_limit then 1 else 0 end as is_sampled
    from requests
    inner join sampling on requests.dt = sampling.dt
    where requests.subscriber is not null and not {{ lacks_device('requests') }}
),

-- Only a training example, or a request that a tree will score, keeps its context. The others
-- then sort quickly, and sum to few rows.
ordered as (
    select
        dt,
        source,
        region,
        subscriber,
        {%- for name, value in context.items() %}
        case
            when category is not null and is_sampled = 1 then {{ value }}
            when category is null and {{ has_tree }} then {{ value }}
        end as {{ name }},
        {%- endfor %}
        category,
        total_bytes,
        is_sampled,
        event_time,
        lag(event_time) over (
            partition by dt, subscriber order by event_time, line_hash, source
        ) as previous_time
    from sampled
),

thinned as (
    select
        ordered.*,
        case
            when event_time <= previous_time + interval '{{ var("thin_seconds") }}' second then 0
            else 1
        end as is_visit
    from ordered
),

grouped as (
    select
        {{ circumstances }},
        count(*) as requests,
        cast(sum(is_visit) as bigint) as visits,
        cast(sum(is_visit * total_bytes) as bigint) as total_bytes,
        cast(sum(is_sampled) as bigint) as sampled_requests,
        cast(sum(is_sampled * is_visit) as bigint) as sampled_visits
    from thinned
    group by {{ circumstances }}
)

select
    grouped.*,
    {{ logpond_withheld('grouped.category') }} as withheld
from grouped
left join opt_outs on {{ subscriber_key('grouped.subscriber') }} = opt_outs.subscriber_key

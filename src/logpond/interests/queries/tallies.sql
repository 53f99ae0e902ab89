-- One row per subscriber with a profile: the visits to each of `terms`, the totals over
-- `wanted_categories` and `wanted_topics`, and the totals of the whole profile.
-- Requests are read only if there are `topics`, and become visits as in int_behaviour.
{%- macro is_one_of(column, names) -%}
({% if names %}{{ column }} in ({{ names | map('literal') | join(', ') }}){% else %}1 = 0{% endif %})
{%- endmacro %}
{%- macro is_usable() -%}
dt between '{{ window.first }}' and '{{ window.last }}'
        and subscriber is not null
        and not (device_id is null and {{ is_one_of('source', sources_with_devices) }})
{%- endmacro %}
with interests as (
    select dt, subscriber, lower(trim(category)) as category, basis, visits, total_bytes
    from marts.subscriber_interest
    {% include 'profile_rows.sql' %}
),
{% if topics %}
requests as (
    select
        dt,
        source,
        region,
        subscriber,
        event_time,
        coalesce(url, '') as page_url,
        up_bytes + down_bytes as total_bytes,
        lower(trim(category)) as category,
        lower(trim(topic)) as topic
    from marts.http_enriched
    where {{ is_usable() }}
),

-- Of the requests at one instant, a build keeps the first by line_hash, which the mart lacks.
hashes as (
    select
        dt,
        source,
        subscriber,
        event_time,
        coalesce(url, '') as page_url,
        up_bytes + down_bytes as total_bytes,
        min(line_hash) as line_hash
    from landed.http
    where {{ is_usable() }}
    group by dt, source, subscriber, event_time, coalesce(url, ''), up_bytes + down_bytes
),

hashed as (
    select requests.*, coalesce(hashes.line_hash, '') as line_hash
    from requests
    left join hashes
        on requests.dt = hashes.dt
        and requests.source = hashes.source
        and requests.subscriber = hashes.subscriber
        and requests.event_time = hashes.event_time
        and requests.page_url = hashes.page_url
        and requests.total_bytes = hashes.total_bytes
),

-- The last two keys settle ties on a day whose landed rows have expired.
ordered as (
    select
        hashed.*,
        lag(event_time) over (
            partition by dt, subscriber
            order by event_time, line_hash, source, page_url, total_bytes
        ) as previous_time
    from hashed
),

thinned as (
    select
        ordered.*,
        case
            when event_time <= previous_time + interval '{{ thin_seconds }}' second then 0
            else 1
        end as is_visit
    from ordered
),

topic_visits as (
    select dt, subscriber, category, topic, count(*) as visits, sum(total_bytes) as total_bytes
    from thinned
    where is_visit = 1 and {{ is_one_of('topic', topics) }}
        {%- if region %}
        and lower(region) = {{ region | literal }}
        {%- endif %}
    group by dt, subscriber, category, topic
),

-- A topic counts only where its category does, so whatever a profile withholds stays withheld.
profiled as (
    select distinct dt, subscriber, category from interests where basis = 'observed'
),
{% endif %}
counted as (
    select
        subscriber,
        'category' as term_kind,
        category as term_name,
        {%- if wanted_categories or wanted_topics %}
        case when {{ is_one_of('category', wanted_categories) }} then 1 else 0 end as is_wanted,
        {%- else %}
        1 as is_wanted,
        {%- endif %}
        case when basis = 'predicted' then 1 else 0 end as is_predicted,
        cast(visits as bigint) as visits,
        cast(total_bytes as bigint) as total_bytes
    from interests
    {%- if topics %}

    union all

    select
        topic_visits.subscriber,
        'topic' as term_kind,
        topic_visits.topic as term_name,
        case
            when {{ is_one_of('topic_visits.category', wanted_categories) }} then 0
            when {{ is_one_of('topic_visits.topic', wanted_topics) }} then 1
            else 0
        end as is_wanted,
        0 as is_predicted,
        cast(topic_visits.visits as bigint) as visits,
        cast(topic_visits.total_bytes as bigint) as total_bytes
    from topic_visits
    inner join profiled
        on topic_visits.dt = profiled.dt
        and topic_visits.subscriber = profiled.subscriber
        and topic_visits.category = profiled.category
    {%- endif %}
)

select
    subscriber,
    {%- for term in terms %}
    cast(sum(case
        when term_kind = {{ term.kind | literal }} and term_name = {{ term.name | literal }}
        then visits else 0
    end) as bigint) as term_{{ loop.index }},
    {%- endfor %}
    cast(sum(is_wanted * visits) as bigint) as wanted_visits,
    cast(sum(is_wanted * is_predicted * visits) as bigint) as predicted_visits,
    cast(sum(is_wanted * total_bytes) as bigint) as wanted_bytes,
    cast(sum(case when term_kind = 'category' then visits else 0 end) as bigint) as all_visits,
    cast(sum(case when term_kind = 'category' then total_bytes else 0 end) as bigint) as all_bytes
from counted
group by subscriber

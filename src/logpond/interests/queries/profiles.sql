-- One row per subscriber and category over a window. `keys`, `region` and `observed_only` choose
-- what a profile is made from; `category` and `min_visits` choose among the finished rows.
{% from 'interests.sql' import interest_score, subscriber_key %}
with totals as (
    select
        subscriber,
        lower(trim(category)) as category,
        cast(sum(visits) as bigint) as visits,
        cast(sum(case when basis = 'predicted' then visits else 0 end) as bigint) as predicted_visits,
        cast(sum(total_bytes) as bigint) as total_bytes
    from marts.subscriber_interest
    {% include 'profile_rows.sql' %}
        {%- if keys %}
        and {{ subscriber_key('subscriber') }} in ({{ keys | map('literal') | join(', ') }})
        {%- endif %}
    group by subscriber, lower(trim(category))
),

shares as (
    select
        totals.*,
        sum(visits) over (partition by subscriber) as all_visits,
        sum(total_bytes) over (partition by subscriber) as all_bytes
    from totals
)

select
    subscriber,
    category,
    {{ interest_score(settings.bytes_weight) }} as score,
    visits,
    predicted_visits,
    total_bytes
from shares
{%- if category %}
where category = {{ category | literal }} and visits >= {{ min_visits | int }}
order by score desc, visits desc, subscriber
{%- else %}
order by subscriber, score desc, category
{%- endif %}

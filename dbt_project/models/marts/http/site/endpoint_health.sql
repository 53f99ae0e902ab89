{%- set grain = 'dt, host, event_hour, route' -%}

with durations as (
    select
        {{ grain }},
        duration_ms,
        sum(requests) as requests,
        sum(case when duration_ms is not null then requests else 0 end) as timed,
        sum(case when status between 400 and 499 then requests else 0 end) as client_errors,
        sum(case when status between 500 and 599 then requests else 0 end) as server_errors
    from {{ ref('request_traffic') }}
    group by {{ grain }}, duration_ms
),

ranked as (
    select
        durations.*,
        sum(timed) over (
            partition by {{ grain }} order by duration_ms
            rows between unbounded preceding and current row
        ) as timed_so_far,
        sum(timed) over (partition by {{ grain }}) as timed_in_all
    from durations
)

select
    {{ grain }},
    sum(requests) as requests,
    sum(client_errors) as client_errors,
    -- Nearest rank, in whole numbers: the least duration that this share of requests keep within.
    {%- for percent in [50, 95, 99] %}
    min(case when timed_so_far * 100 >= timed_in_all * {{ percent }} then duration_ms end)
        as p{{ percent }}_ms,
    {%- endfor %}
    sum(server_errors) as server_errors
from ranked
group by {{ grain }}

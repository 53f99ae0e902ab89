with requests as (
    select * from {{ ref('stg_http') }}
),

sites as (
    select * from {{ source('sites', 'site_sources') }}
),

agents as (
    select * from {{ source('sites', 'site_agents') }}
)

select
    {%- for name in [
        'dt', 'event_time', 'local_time', 'source', 'host', 'url', 'raw_url', 'method', 'status',
        'subscriber', 'client_ip', 'user_agent', 'referrer', 'total_bytes', 'file_id', 'line_no', 'line_hash'
    ] %}
    requests.{{ name }},
    {%- endfor %}
    {{ site_landed('duration_ms', ['double', 'bigint', 'int']) }} as duration_ms,
    {{ site_landed('extra', ['string']) }} as extra,
    case
        when requests.user_agent is null and sites.empty_agent_is_robot then '(empty agent)'
        else agents.robot
    end as robot,
    case
        when requests.user_agent is null and sites.empty_agent_is_robot then 'other'
        else agents.robot_kind
    end as robot_kind,
    agents.browser,
    agents.os,
    agents.device,
    sites.has_status,
    sites.own_host,
    sites.visitor_key
from requests
inner join sites on requests.dt = sites.dt and requests.source = sites.source
left join agents on requests.user_agent = agents.user_agent

-- The top of each site's lists. Amounts come from daily marts where there are any, since those
-- outlive single page views. Visitors are counted in page_views alone.
select site, list_name, place, name, detail, amount, visitors, total_bytes, name_count, total
from (
    select
        grouped.*,
        row_number() over (partition by site, list_name order by amount desc, name, detail) as place,
        count(*) over (partition by site, list_name) as name_count,
        sum(amount) over (partition by site, list_name) as total
    from (
        select
            site, list_name, coalesce(name, '') as name, detail, sum(amount) as amount,
            count(distinct visitor_id) as visitors, sum(total_bytes) as total_bytes
        from (
            select
                site, 'hours' as list_name, cast(hour(local_time) as string) as name, '' as detail,
                1 as amount, cast(null as string) as visitor_id, 0 as total_bytes
            from {page_views} t
            union all select site, 'pages', path, '', page_views, null, 0 from {page_traffic} t
            union all select site, 'pages', path, '', 0, visitor_id, 0 from {page_views} t
            union all select site, 'entries', path, '', entries, null, 0 from {page_traffic} t where entries > 0
            union all select site, 'channels', channel, '', sessions, null, 0 from {referrer_traffic} t
            union all select site, 'referrers', referrer_host, '', sessions, null, 0 from {referrer_traffic} t where referrer_host is not null
            union all select site, 'campaigns', campaign, '', sessions, null, 0 from {referrer_traffic} t where channel = 'campaign'
            union all select site, 'countries', country, '', page_views, null, 0 from {client_traffic} t
            union all select site, 'countries', country, '', 0, visitor_id, 0 from {page_views} t
            union all select site, 'devices', device, '', page_views, null, 0 from {client_traffic} t
            union all select site, 'devices', device, '', 0, visitor_id, 0 from {page_views} t
            union all select site, 'browsers', browser, '', page_views, null, 0 from {client_traffic} t
            union all select site, 'systems', os, '', page_views, null, 0 from {client_traffic} t
            union all select site, 'robots', robot, robot_kind, requests, null, total_bytes from {request_traffic} t where robot is not null
            union all select site, 'robot_kinds', robot_kind, '', requests, null, total_bytes from {request_traffic} t where robot is not null
            union all select site, 'statuses', cast(status as string), '', requests, null, 0 from {request_traffic} t
            union all select site, 'sources', source, '', requests, null, 0 from {request_traffic} t
        ) listed
        group by site, list_name, coalesce(name, ''), detail
    ) grouped
) ranked
where place <= {rows}

-- The operator day as one would write it by hand, with no ledger, checks or swap. Each statement
-- follows the name of the Parquet table that it is written to. `fields` is the log and `rules` the
-- rule file, both read as text.

-- table: landed
select
    timestamp_micros(cast(round(cast(c0 as double) * 1000000) as bigint)) as event_time,
    c6 as subscriber, c16 as client_ip, c8 as device_id, c9 as network, c12 || '-' || c15 as cell,
    c27 as host, c28 as url, c31 as method, cast(c32 as int) as status, c30 as user_agent,
    cast(c33 as bigint) as up_bytes, cast(c34 as bigint) as down_bytes
from fields

-- table: url_traffic
with totals as (
    select
        url, host, count(*) as requests, count(distinct subscriber) as subscribers,
        cast(sum(up_bytes + down_bytes) as bigint) as total_bytes
    from landed
    group by url, host
)
select
    *,
    row_number() over (order by total_bytes desc, url) as traffic_rank,
    sum(total_bytes) over (order by total_bytes desc, url rows unbounded preceding)
    / sum(total_bytes) over () as cumulative_share
from totals

-- table: http_enriched
with labels as (
    select
        urls.url,
        coalesce(by_page.site, by_section.site, by_domain.site) as site,
        coalesce(by_page.category, by_section.category, by_domain.category) as category,
        coalesce(by_page.topic, by_section.topic, by_domain.topic) as topic
    from url_traffic as urls
    left join rules as by_page on by_page.pattern = split_part(substr(urls.url, 8), '?', 1)
    left join rules as by_section
        on by_section.pattern = urls.host || '/' || split_part(urls.url, '/', 4) || '/*'
    left join rules as by_domain on by_domain.pattern = substr(urls.host, instr(urls.host, '.') + 1)
)
select landed.*, labels.site, labels.category, labels.topic
from landed
left join labels on landed.url = labels.url

-- table: subscriber_traffic
select subscriber, count(*) as requests, cast(sum(up_bytes + down_bytes) as bigint) as total_bytes
from landed
group by subscriber

-- table: category_traffic
select
    hour(event_time) as event_hour, category, count(*) as requests,
    count(distinct subscriber) as subscribers,
    cast(sum(up_bytes + down_bytes) as bigint) as total_bytes
from http_enriched
group by hour(event_time), category

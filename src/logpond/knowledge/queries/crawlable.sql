{#
    The URLs with no rule since the day `since` that may be fetched: head URLs first, then the
    heaviest. Days' subscribers are not added up, since one person may come back every day.

    Those that an instance labelled are not in the crawl queue. They are listed too, so that the
    crawl in which a label expires can renew it. So are those that a list labelled on one of the
    `domains` that templates match on, since a template knows more.
#}
{% from "replay.sql" import is_replayable %}
{% from "domains.sql" import is_under with context %}
with recognised as (
    select dt, url, count(distinct subscriber) as served_subscribers
    from marts.http_enriched
    where dt >= '{{ since }}' and {{ is_replayable() }} and (
        label_source = 'instance'
        {%- if domains %} or (label_source = 'list' and {{ is_under('host', domains) }}){% endif %}
    )
    group by dt, url
),

candidates as (
    select url, is_head, served_subscribers, total_bytes
    from marts.crawl_queue
    where dt >= '{{ since }}'

    union all

    select traffic.url, traffic.is_head, recognised.served_subscribers, traffic.total_bytes
    from marts.url_traffic as traffic
    inner join recognised on traffic.dt = recognised.dt and traffic.url = recognised.url
    where traffic.dt >= '{{ since }}'
)

select url, in_head, total_bytes
from (
    select
        url,
        max(case when is_head then 1 else 0 end) as in_head,
        max(served_subscribers) as served_subscribers,
        cast(sum(total_bytes) as bigint) as total_bytes
    from candidates
    group by url
) as totals
where served_subscribers >= {{ min_subscribers }}
order by in_head desc, total_bytes desc, url

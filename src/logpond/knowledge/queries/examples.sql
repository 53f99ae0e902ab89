{#
    URLs that the rules labelled on the day `since` and that may be fetched, up to `per_host` for
    each category and host. Hosts take turns, so that one site does not stand for a category.
#}
{% from "replay.sql" import is_replayable %}
select url, turn, subscribers
from (
    select
        url,
        subscribers,
        row_number() over (partition by category, host order by subscribers desc, url) as turn
    from (
        select url, host, category, count(distinct subscriber) as subscribers
        from marts.http_enriched
        where dt = '{{ since }}' and label_source = 'rule' and {{ is_replayable() }}
        group by url, host, category
    ) as served
    where subscribers >= {{ min_subscribers }}
) as ranked
where turn <= {{ per_host }}
order by turn, subscribers desc, url

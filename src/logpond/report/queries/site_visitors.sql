-- Each site's visitors, counted once in the range and once in each of two periods to compare.
select site, sum(in_range) as in_range, sum(in_later) as in_later, sum(in_earlier) as in_earlier
from (
    select
        site,
        max(case when dt >= '{first}' then 1 else 0 end) as in_range,
        max(case when dt between '{later}' and '{later_last}' then 1 else 0 end) as in_later,
        max(case when dt >= '{earlier}' and dt < '{later}' then 1 else 0 end) as in_earlier
    from {page_views} t
    group by site, visitor_id
) visitors
group by site

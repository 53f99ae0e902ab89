-- One row per phone number and number that it has spoken with, over all published days.
-- Calls in both directions count, so a pair has the same figures from either side.
-- The score is one point for each call and one for each minute.
select
    phone,
    other_phone,
    count(*) as calls,
    cast(sum(duration_s) as bigint) as duration_s,
    count(*) + cast(sum(duration_s) as double) / 60 as score
from {{ marts }}.call_legs
where phone <> other_phone
group by phone, other_phone

/* The person that each phone number is closest to, by calls and minutes. */
with ranked as (
    select
        phone,
        other_phone,
        calls,
        duration_s,
        row_number() over (partition by phone order by score desc, other_phone) as place
    from marts.call_intimacy
)

select phone, other_phone, calls, duration_s
from ranked
where place = 1
order by phone
limit 100

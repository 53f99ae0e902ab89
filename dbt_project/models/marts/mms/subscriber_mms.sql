with messages as (
    select * from {{ ref('stg_mms') }}
)

select
    dt,
    subscriber,
    count(*) as messages,
    count(distinct other_party) as other_parties,
    sum(size_bytes) as size_bytes
from messages
group by dt, subscriber

with calls as (
    select * from {{ ref('stg_call') }}
),

contacts as (
    select * from {{ source('call', 'contacts') }}
),

legs as (
    select
        dt, caller as phone, callee as other_phone, 'out' as direction,
        event_time, local_time, duration_s, source
    from calls

    union all
    select
        dt, callee as phone, caller as other_phone, 'in' as direction,
        event_time, local_time, duration_s, source
    from calls
    -- A call to oneself has only the one side.
    where caller <> callee
)

select
    legs.dt,
    legs.phone,
    own.name,
    legs.other_phone,
    peer.name as other_name,
    legs.direction,
    legs.event_time,
    legs.local_time,
    legs.duration_s,
    legs.source
from legs
left join contacts as own on legs.phone = own.phone
left join contacts as peer on legs.other_phone = peer.phone

{#
    The lines that repeat an earlier line of their source and day, where the source has `dedupe`
    on. Counting hashes first means that only the few repeated lines are ever sorted, and
    counting a shorter form of them halves that cost. The whole hash decides what is a copy.
#}
{% macro duplicate_lines(landed) -%}
{%- set short_hash = 'hash(line_hash)' if target.type == 'duckdb' else 'substr(line_hash, 1, 12)' -%}
with landed as (
    select dt, source, file_id, line_no, line_hash, {{ short_hash }} as short_hash
    from {{ landed }}
),

ledger as (
    select * from {{ source('inputs', 'ledger') }}
),

repeated as (
    select landed.dt, landed.source, landed.short_hash
    from landed
    inner join ledger on landed.dt = ledger.dt and landed.source = ledger.source
    where ledger.dedupe
    group by landed.dt, landed.source, landed.short_hash
    having count(*) > 1
),

copies as (
    select
        landed.dt,
        landed.source,
        landed.file_id,
        landed.line_no,
        dense_rank() over (
            partition by landed.dt, landed.source, landed.line_hash
            order by landed.file_id, landed.line_no
        ) as copy_no
    from landed
    inner join repeated
        on landed.dt = repeated.dt
        and landed.source = repeated.source
        and landed.short_hash = repeated.short_hash
)

-- A line can hold more than one record.
select dt, source, file_id, line_no, count(*) as records
from copies
where copy_no > 1
group by dt, source, file_id, line_no
{%- endmacro %}


{# A landed table without the lines that `duplicate_lines` found in it. #}
{% macro without_duplicates(landed, duplicates) -%}
select landed.*
from {{ landed }} as landed
left join {{ duplicates }} as duplicates
    on landed.file_id = duplicates.file_id and landed.line_no = duplicates.line_no
where duplicates.file_id is null
{%- endmacro %}

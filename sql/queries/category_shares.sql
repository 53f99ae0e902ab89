/* Each category's share of all bytes. */
with categories as (
    select
        coalesce(category, '(no label)') as category, cast(sum(total_bytes) as bigint) as total_bytes
    from marts.category_traffic
    group by coalesce(category, '(no label)')
)

select
    category,
    total_bytes,
    cast(total_bytes as double) / nullif(sum(total_bytes) over (), 0) as byte_share
from categories
order by total_bytes desc, category

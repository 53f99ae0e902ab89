with totals as (
    select * from {{ ref('int_url_totals') }}
)

{{ rank_urls(
    'totals',
    ['dt', 'url', 'host', 'requests', 'subscribers', 'up_bytes', 'down_bytes', 'total_bytes'],
    'dt',
    var('ranking'),
) }}

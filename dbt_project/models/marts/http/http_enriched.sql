with requests as (
    select * from {{ ref('stg_http') }}
)

{{ logpond_with_labels(
    'requests', ref('int_url_labels'), ref('int_page_labels'), source('knowledge', 'hosts')
) }}

with requests as (
    select * from {{ ref('stg_http') }}
)

{{ with_labels('requests', ref('int_url_labels'), ref('int_page_labels')) }}

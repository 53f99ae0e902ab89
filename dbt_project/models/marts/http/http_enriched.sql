with requests as (
    select * from {{ ref('stg_http') }}
),

labels as (
    select * from {{ ref('int_url_labels') }}
)

select
    requests.*,
    labels.site,
    labels.category,
    labels.topic,
    labels.author,
    labels.label_source
from requests
left join labels on requests.url = labels.url

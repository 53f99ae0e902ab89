with requests as (
    {{ without_duplicates(source('http', 'landed'), ref('int_http_duplicates')) }}
)

select
    requests.*,
    up_bytes + down_bytes as total_bytes
from requests

-- Labels a batch of live `visits`. It takes the place of the model that sums a day's requests.
with labelled as (
    {{ logpond_with_labels(
        'visits', ref('int_url_labels'), ref('int_page_labels'), source('knowledge', 'hosts')
    ) }}
)

select
    labelled.*,
    {{ logpond_withheld('labelled.category') }} as withheld
from labelled
left join {{ source('interests', 'opt_outs') }} as opt_outs
    on {{ subscriber_key('labelled.subscriber') }} = opt_outs.subscriber_key

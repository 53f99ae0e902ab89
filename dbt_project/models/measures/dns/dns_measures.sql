{{ subscriber_measures(ref('stg_dns'), ref('subscriber_dns'), 'lookups') }}

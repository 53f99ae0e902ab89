{{ subscriber_measures(ref('stg_conn'), ref('subscriber_conn'), 'connections') }}

{{ subscriber_measures(ref('stg_mms'), ref('subscriber_mms'), 'messages') }}

{{ engagement_by(['channel_id']) }}

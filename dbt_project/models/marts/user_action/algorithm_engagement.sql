{{ engagement_by(['algorithm']) }}

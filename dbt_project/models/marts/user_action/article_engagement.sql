{{ engagement_by(['article_id']) }}

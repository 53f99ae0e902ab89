description: JSON Lines from an article app, possibly behind a logger's prefix.
dataset: user_action
kind: json
dedupe: true
time_pattern: '"actionTime"\s*:\s*"([^"]+)"'
fields:
  event_time: actionTime
  user_id: param.userId
  action: param.action
  article_ids: param.articleId
  channel_id: channelId
  algorithm: param.algorithmCombine
  read_ms: readTime

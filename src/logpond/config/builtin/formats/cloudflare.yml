description: Cloudflare Logpush's HTTP requests, with any choice of fields that has a time.
dataset: http
role: site
kind: json
escaping: json
duration_unit: ms
time_formats: [epoch_nanoseconds, "%+", epoch_seconds, epoch_milliseconds]
time_pattern: '"EdgeStartTimestamp": ?"?([^",]+)"?,'
# The file that Logpush writes to try its destination.
skip: '^\{"content": ?"tests"\}$'
fields:
  event_time: [EdgeStartTimestamp, EdgeEndTimestamp]
  end_time: EdgeEndTimestamp
  client_ip: ClientIP
  method: ClientRequestMethod
  url_scheme: [ClientRequestScheme, ClientSSLProtocol]
  host: ClientRequestHost
  url: [ClientRequestURI, ClientRequestPath]
  status: EdgeResponseStatus
  referrer: ClientRequestReferer
  user_agent: ClientRequestUserAgent
  up_bytes: ClientRequestBytes
  down_bytes: [EdgeResponseBytes, EdgeResponseBodyBytes]
  duration_ms: EdgeTimeToFirstByteMs
  upstream: OriginIP
  cache_status: CacheCacheStatus
  forwarded_for: RequestHeaders.x-forwarded-for
first_of: [event_time, url_scheme, url, down_bytes]
extra:
  country: ClientCountry
  ray_id: RayID
  edge_location: EdgeColoCode
  origin_status: OriginResponseStatus
  content_type: EdgeResponseContentType
  bot_score: BotScore
  security_action: SecurityAction

description: Caddy's JSON access log.
dataset: http
role: site
kind: json
escaping: json
duration_unit: s
client_port: true
timezone: UTC
time_formats:
  [epoch_seconds, epoch_milliseconds, epoch_nanoseconds, "%+", "%Y/%m/%d %H:%M:%S%.f",
   "%d/%b/%Y:%H:%M:%S %z"]
time_pattern: '"ts": ?"?([^",]+)"?,'
# A message with no logger, or with any but http.log.access.
skip: |
  (?x) ^ [^{]* \{ (?: "(?: level | ts )": [^,]+ ,\ ? )+
  (?: "msg":\ ?" (?: [^h] | h[^a] )
  | "logger":\ ?" (?: [^h] | http" | http\. (?: [^l] | log" | log\.[^a] ) ) )
fields:
  event_time: ts
  # Not request.client_ip, which Caddy may have taken from a header.
  client_ip: [request.remote_ip, request.remote_addr]
  method: request.method
  url_scheme: request.tls.version
  host: request.host
  url: request.uri
  status: status
  referrer: request.headers.Referer[0]
  user_agent: request.headers.User-Agent[0]
  up_bytes: bytes_read
  down_bytes: size
  duration_ms: duration
  forwarded_for: request.headers.X-Forwarded-For
first_of: [client_ip]
required: [method]
extra:
  protocol: request.proto
  content_type: resp_headers.Content-Type[0]

description: Traefik's JSON access log.
dataset: http
role: site
kind: json
escaping: json
duration_unit: ns
client_port: true
time_formats: ["%+"]
time_pattern: '"StartUTC": ?"([^"]+)"'
# Traefik's own log, as JSON, as the text of version 2, and as that of version 3.
skip: |
  (?x) ^ (?: [^{]* \{ (?: "[a-z]\w*":\ ? "[^"]*",\ ? )* "level":\ ? "[a-z]+"
    (?: ,\ ? "[a-z]\w*":\ ? (?: "(?: [^"\\] | \\. )*" | [0-9]+ | [\[{] .* ) )+ \} $
  | time="[^"]+"\ level= | \S+\ (?: \x1b\[[0-9]+m )* (?: TRC | DBG | INF | WRN | ERR | FTL ) )
fields:
  event_time: [StartUTC, StartLocal]
  # ClientHost comes second, since Traefik may have taken it from a header.
  client_ip: [ClientAddr, ClientHost]
  method: RequestMethod
  url_scheme: RequestScheme
  host: [RequestAddr, RequestHost]
  url: RequestPath
  status: DownstreamStatus
  referrer: request_Referer
  user_agent: request_User-Agent
  up_bytes: RequestContentSize
  down_bytes: DownstreamContentSize
  duration_ms: Duration
  upstream: ServiceAddr
  forwarded_for: request_X-Forwarded-For
first_of: [event_time, client_ip, host]
extra:
  entry_point: entryPointName
  router: RouterName
  service: ServiceName
  origin_status: OriginStatus
  retries: RetryAttempts

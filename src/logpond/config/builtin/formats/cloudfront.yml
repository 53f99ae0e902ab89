description: Amazon CloudFront's standard log. Its `#Fields:` line, if any, names the columns.
dataset: http
role: site
kind: delimited
escaping: percent
duration_unit: s
timezone: UTC
time_formats: ["%Y-%m-%d %H:%M:%S"]
header_prefix: "#Fields:"
default_header: >-
  date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer)
  cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header
  cs-protocol cs-bytes time-taken x-forwarded-for ssl-protocol ssl-cipher
  x-edge-response-result-type cs-protocol-version fle-status fle-encrypted-fields c-port
  time-to-first-byte x-edge-detailed-result-type sc-content-type sc-content-len sc-range-start
  sc-range-end
fields:
  event_time: [date, time]
  client_ip: c-ip
  method: cs-method
  url_scheme: cs-protocol
  # The second is the distribution's own name.
  host: [x-host-header, cs(Host)]
  url: cs-uri-stem
  url_query: cs-uri-query
  status: sc-status
  referrer: cs(Referer)
  user_agent: cs(User-Agent)
  up_bytes: cs-bytes
  down_bytes: sc-bytes
  duration_ms: time-taken
  cache_status: x-edge-result-type
  forwarded_for: x-forwarded-for
first_of: [host]
optional:
  [client_ip, method, url_scheme, host, url_query, status, referrer, user_agent, up_bytes,
   down_bytes, duration_ms, cache_status, forwarded_for]
extra:
  country: c-country
  edge_location: x-edge-location
  request_id: x-edge-request-id
  ssl_protocol: ssl-protocol
  detailed_result_type: x-edge-detailed-result-type
  content_type: sc-content-type

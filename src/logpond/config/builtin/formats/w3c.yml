description: IIS's and other W3C extended logs. The nearest `#Fields:` line names the columns.
dataset: http
role: site
kind: delimited
delimiter: [" ", "\t"]
quote: '"'
escaping: plus
duration_unit: w3c
timezone: UTC
time_formats: ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M"]
header_prefix: "#Fields:"
fields:
  event_time: [date, time]
  client_ip: c-ip
  server_ip: s-ip
  method: cs-method
  url_scheme: s-port
  host: [cs-host, cs(Host)]
  url: [cs-uri-stem, cs-uri]
  url_query: cs-uri-query
  status: sc-status
  referrer: [cs(Referer), cs(Referrer)]
  user_agent: cs(User-Agent)
  up_bytes: cs-bytes
  down_bytes: [sc-bytes, bytes]
  duration_ms: time-taken
  forwarded_for: [X-Forwarded-For, cs(X-Forwarded-For)]
first_of: [host, url, referrer, down_bytes, forwarded_for]
optional:
  [client_ip, server_ip, method, url_scheme, host, url_query, status, referrer, user_agent,
   up_bytes, down_bytes, duration_ms, forwarded_for]
extra:
  site: s-sitename
  server: s-computername
  substatus: sc-substatus
  win32_status: sc-win32-status

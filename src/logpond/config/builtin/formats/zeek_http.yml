description: Zeek's http.log. Its `#fields` line names the columns, which differ by version.
dataset: http
kind: delimited
header_prefix: "#fields"
zeek_path: http
nulls: ["(empty)"]
time_formats: [epoch_seconds, "%+"]
fields:
  event_time: ts
  client_ip: id.orig_h
  server_ip: id.resp_h
  method: method
  host: host
  url: uri
  referrer: referrer
  user_agent: user_agent
  status: status_code
  up_bytes: request_body_len
  down_bytes: response_body_len
optional: [server_ip, method, host, referrer, user_agent, status, up_bytes, down_bytes]

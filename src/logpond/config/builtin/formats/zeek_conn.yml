description: Zeek's conn.log. Its `#fields` line names the columns, which differ by version.
dataset: conn
kind: delimited
header_prefix: "#fields"
zeek_path: conn
nulls: ["(empty)"]
time_formats: [epoch_seconds, "%+"]
fields:
  event_time: ts
  client_ip: id.orig_h
  server_ip: id.resp_h
  client_port: id.orig_p
  server_port: id.resp_p
  protocol: proto
  service: service
  state: conn_state
  duration_s: duration
  up_bytes: orig_bytes
  down_bytes: resp_bytes
optional: [server_ip, client_port, server_port, protocol, service, state, duration_s]

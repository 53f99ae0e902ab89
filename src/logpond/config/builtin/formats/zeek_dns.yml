description: Zeek's dns.log. Its `#fields` line names the columns, which differ by version.
dataset: dns
kind: delimited
header_prefix: "#fields"
zeek_path: dns
nulls: ["(empty)"]
time_formats: [epoch_seconds, "%+"]
fields:
  event_time: ts
  client_ip: id.orig_h
  server_ip: id.resp_h
  query: query
  query_type: qtype_name
  response_code: rcode_name
  answers: answers
optional: [server_ip, query_type, response_code, answers]

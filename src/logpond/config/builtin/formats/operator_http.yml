description: A mobile gateway's HTTP and WAP log.
dataset: http
kind: delimited
delimiter: "\t"
field_count: 49
dedupe: true
time_formats: [epoch_seconds]
# Empty fields count. The often quoted positions 26 (URL) and 30 (bytes) come from collapsing them.
fields:
  event_time: 0
  subscriber: 6
  device_id: 8
  network: 9
  cell: [12, 15]
  client_ip: 16
  host: 27
  url: 28
  user_agent: 30
  method: 31
  status: 32
  up_bytes: 33
  down_bytes: 34

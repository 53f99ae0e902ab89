description: A Wi-Fi gateway's flow summary. It logs a host but no URL.
dataset: http
kind: delimited
delimiter: "\t"
field_count: 11
dedupe: true
time_formats: [epoch_milliseconds]
# Field 3 is the gateway's address, not the client's; 6 and 7 count packets.
fields:
  event_time: 0
  subscriber: 1
  cell: 2
  host: 4
  logged_category: 5
  up_bytes: 8
  down_bytes: 9
  status: 10

description: Call records, as a switch writes them or a spreadsheet saves them.
dataset: call
kind: delimited
delimiter: ["\t", ";", "|", ","]
quote: '"'
dedupe: true
# The start is one field, or a date and a time.
field_count: [4, 5]
fields:
  caller: 0
  callee: 1
  event_time: [2, -2]
  duration_s: -1
headings:
  caller: [caller, from]
  callee: [callee, to]
  event_time: [date, start_date, start, time, start_time]
  duration_s: [seconds, duration, duration_s]
any_date_order: true
time_formats:
  - "%Y%m%d%H%M%S"
  - "%Y-%m-%d %H:%M:%S%.f"
  - "%Y-%m-%d"
  - "%Y-%m-%d %H:%M"
  - "%Y-%m-%dT%H:%M:%S%.f"
  - "%+"
  - "%Y/%m/%d %H:%M:%S"
  - "%Y/%m/%d %H:%M"
  - "%Y/%m/%d"
  - "%Y%m%d %H:%M:%S"
  - "%Y%m%d %H%M%S"
  - "%Y%m%d"
  - "%d.%m.%Y %H:%M:%S"
  - "%d.%m.%Y %H:%M"
  - "%d.%m.%Y"
  - "%d %b %Y %H:%M:%S"
  - "%d %b %Y %H:%M"
  - "%d %b %Y"

# Never run, and never to be edited: see `as_fingerprinted` in config/formats.py.
pattern: |
  (?x) ^
  (?P<event_time> [^\ \t]+ ) [\ \t]+ -?[0-9]+ [\ \t]+              # and milliseconds taken
  (?P<client_ip> [^\ \t]+ ) [\ \t]+
  [A-Za-z_:]+ / (?P<status> [^\ \t]+ ) [\ \t]+
  (?P<down_bytes> [^\ \t]+ ) [\ \t]+
  (?P<method> [^\ \t]+ ) [\ \t]+
  (?P<url> [^\ \t]+ ) [\ \t]+
  [^\ \t]+ [\ \t]+ [A-Z_-]+ / [^\ \t]* [\ \t]+ [^\ \t]+            # user, peer and content type
  (?: [\ \t]+ \[ .* )? $                                           # headers, with log_mime_hdrs

description: Squid's native access log.
dataset: http
kind: regex
time_formats: [epoch_seconds]
time_pattern: '^([0-9]+\.[0-9]{3}) '
pattern: |
  (?x) ^
  (?P<event_time> [^\ \t]+ ) [\ \t]+ -?[0-9]+ [\ \t]+              # and milliseconds taken
  (?P<client_ip> [^\ \t]+ ) [\ \t]+
  [A-Za-z_:]+ / (?P<status> [^\ \t]+ ) [\ \t]+
  (?P<down_bytes> [^\ \t]+ ) [\ \t]+
  (?P<method> [^\ \t]+ ) [\ \t]+
  (?P<url> [^\ \t]+ ) [\ \t]+
  [^\ \t]+ (?: \ [^\ \t/-] [^\ \t/]* )* [\ \t]+                    # user, whose name may have spaces
  [A-Z_-]+ / [^\ \t]* [\ \t]+                                      # peer
  [^\ \t]+ (?: ;\ + [^\ \t\[]+ )*                                  # content type and its parameters
  (?: [\ \t]+ \[ .* )? $                                           # headers, with log_mime_hdrs

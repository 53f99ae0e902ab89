description: Apache's and nginx's access log, common or combined, with or without a leading vhost.
dataset: http
kind: regex
time_formats: ["%d/%b/%Y:%H:%M:%S%.f %z", "%d/%b/%Y:%H:%M:%S%.f", "%+", "%Y-%m-%d %H:%M:%S%.f"]
time_pattern: '\[([^\]]+)\]'
pattern: |
  (?x) ^
  (?: (?P<host> [A-Za-z0-9_.*-]+ | \[[0-9A-Fa-f:]+\] ) (?: :[0-9]+ )? [\ \t]+ )??
  (?P<client_ip> [^\ \t,]+ ) (?: ,\ ?[^\ \t,]+ )* [\ \t]+       # the first of a forwarded list
  (?: - [\ \t]+ [^\[]*[^\[\ \t] | [^\ \t]+ [\ \t]+ [^\ \t]+ ) [\ \t]+   # identity and user
  \[ (?P<event_time> [^\]]+ ) \] [\ \t]+
  " (?P<request> (?: [^"\\] | \\. )* ) " [\ \t]+
  (?P<status> [^\ \t]+ ) [\ \t]+
  (?P<down_bytes> [^\ \t]+ )
  (?:
    [\ \t]+ " (?P<referrer> (?: [^"\\] | \\. )* ) "
    [\ \t]+ " (?P<user_agent> (?: [^"\\] | \\. )* ) "
    (?: [\ \t] .* )?
  | [\ \t] [^"]*
  )? $

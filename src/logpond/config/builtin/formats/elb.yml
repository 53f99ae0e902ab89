description: An AWS Classic Load Balancer's access log, of HTTP and TCP listeners.
dataset: http
role: site
kind: regex
escaping: backslash
duration_unit: s
client_port: always
time_formats: ["%+"]
time_pattern: '^(\S+Z) '
extra: {elb: elb, backend_status_code: backend_status, ssl_protocol: ssl_protocol}
pattern: |
  (?x) ^
  (?P<event_time> [0-9][^\ ]+ ) \ (?P<elb> [^\ ]+ ) \ (?P<client_ip> [^\ ]+ ) \ (?P<upstream> [^\ ]+ )
  \ (?P<duration_ms> [0-9.-]+ \ [0-9.-]+ \ [0-9.-]+ )
  \ (?P<status> [0-9-]+ ) \ (?P<backend_status> [0-9-]+ )
  \ (?P<up_bytes> [0-9-]+ ) \ (?P<down_bytes> [0-9-]+ )
  \ " (?P<request> (?: [^"\\] | \\. )* ) "
  # An agent's quotes may be unescaped. It has no `" "`, as a line glued on to a torn one does.
  \ " (?P<user_agent> (?: [^"] | "+ [^"\ ] | "+ \ + [^"\ ] )* "* ) "
  \ [^\ ]+ \ (?P<ssl_protocol> - | [A-Z][A-Za-z0-9.]+ )
  # Any further fields, but not the `"GET ` of a line glued on to a torn one.
  (?: \ (?: " (?: [^"A-Z] [^"]* | [A-Z]+ (?: [^"A-Z\ ] [^"]* )? )? " | [^\ "]+ ) )* $

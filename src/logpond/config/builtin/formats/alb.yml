description: An AWS Application Load Balancer's access log.
dataset: http
role: site
kind: regex
escaping: backslash
duration_unit: s
client_port: always
time_formats: ["%+"]
time_pattern: '^\S+ (\S+Z) '
extra:
  type: type
  elb: elb
  target_status_code: target_status
  ssl_protocol: ssl_protocol
  trace_id: trace_id
  actions_executed: actions
  error_reason: error_reason
pattern:
  - |
    (?x) ^
    (?P<type> [a-z][a-z0-9]* ) \ (?P<event_time> [^\ ]+ ) \ (?P<elb> [^\ ]+ )
    \ (?P<client_ip> [^\ ]+ ) \ (?P<upstream> [^\ ]+ )
    \ (?P<duration_ms> [0-9.-]+ \ [0-9.-]+ \ [0-9.-]+ )
    \ (?P<status> [0-9-]+ ) \ (?P<target_status> [0-9-]+ )
    \ (?P<up_bytes> [0-9-]+ ) \ (?P<down_bytes> [0-9-]+ )
    \ " (?P<request> (?: [^"\\] | \\. )* ) "\ " (?P<user_agent> (?: [^"\\] | \\. )* ) "
    \ [^\ ]+ \ (?P<ssl_protocol> [^\ ]+ ) \ [^\ ]+                   # and cipher, target group
    \ " (?P<trace_id> (?: [^"\\] | \\. )* ) "
    \ " [^"]* "\ " [^"]* "\ [^\ ]+ \ [^\ ]+                          # SNI, certificate, rule, time
    \ " (?P<actions> [^"]* ) "\ " [^"]* "\ " (?P<error_reason> [^"]* ) "
    # Any further fields, but not the `"GET ` of a line glued on to a torn one.
    (?: \ (?: " (?: [^"A-Z] [^"]* | [A-Z]+ (?: [^"A-Z\ ] [^"]* )? )? " | [^\ "]+ ) )* $
  # Older logs end sooner.
  - |
    (?x) ^
    (?P<type> [a-z][a-z0-9]* ) \ (?P<event_time> [^\ ]+ ) \ (?P<elb> [^\ ]+ )
    \ (?P<client_ip> [^\ ]+ ) \ (?P<upstream> [^\ ]+ )
    \ (?P<duration_ms> [0-9.-]+ \ [0-9.-]+ \ [0-9.-]+ )
    \ (?P<status> [0-9-]+ ) \ (?P<target_status> [0-9-]+ )
    \ (?P<up_bytes> [0-9-]+ ) \ (?P<down_bytes> [0-9-]+ )
    \ " (?P<request> (?: [^"\\] | \\. )* ) "\ " (?P<user_agent> (?: [^"\\] | \\. )* ) "
    \ [^\ ]+ \ (?P<ssl_protocol> [^\ ]+ ) \ [^\ ]+
    \ " (?P<trace_id> (?: [^"\\] | \\. )* ) "
    # Any further fields, but not the `"GET ` of a line glued on to a torn one.
    (?: \ (?: " (?: [^"A-Z] [^"]* | [A-Z]+ (?: [^"A-Z\ ] [^"]* )? )? " | [^\ "]+ ) )* $

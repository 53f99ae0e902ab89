description: Envoy's default access log, and Istio's, which has more fields.
dataset: http
role: site
kind: regex
escaping: none
duration_unit: ms
client_port: always
time_formats: ["%+"]
time_pattern: '^\[([^\]]+)\]'
# Envoy's own messages, and those of Istio's agent.
skip: '^(?:\[[^\]]+\]\[[0-9]+\]\[[a-z]+\]|[0-9T:.-]+Z\t[a-z]+\t)'
extra:
  response_flags: flags
  response_code_details: details
  upstream_service_time: upstream_time
  request_id: request_id
  upstream_cluster: cluster
pattern:
  # The usual line. With no choices in it, this is read several times as fast as the last.
  - |
    (?x) ^
    \[ (?P<event_time> [^\]]+ ) \] \ " (?P<request> [^"]* ) "
    \ (?P<status> [0-9]+ ) \ (?P<flags> [^\ ]+ )
    \ (?P<up_bytes> [0-9]+ ) \ (?P<down_bytes> [0-9]+ )
    \ (?P<duration_ms> [0-9-]+ ) \ (?P<upstream_time> [0-9-]+ )
    \ " (?P<forwarded_for> [^"]* ) "\ " (?P<user_agent> [^"]* ) "\ " (?P<request_id> [^"]* ) "
    \ " (?P<host> [^"]* ) "\ " (?P<upstream> [^"]* ) " $
  # The same of Istio.
  - |
    (?x) ^
    \[ (?P<event_time> [^\]]+ ) \] \ " (?P<request> [^"]* ) "
    \ (?P<status> [0-9]+ ) \ (?P<flags> [^\ ]+ ) \ (?P<details> [^\ ]+ ) \ [^\ ]+ \ " [^"]* "
    \ (?P<up_bytes> [0-9]+ ) \ (?P<down_bytes> [0-9]+ )
    \ (?P<duration_ms> [0-9-]+ ) \ (?P<upstream_time> [0-9-]+ )
    \ " (?P<forwarded_for> [^"]* ) "\ " (?P<user_agent> [^"]* ) "\ " (?P<request_id> [^"]* ) "
    \ " (?P<host> [^"]* ) "\ " (?P<upstream> [^"]* ) "
    \ (?P<cluster> [^\ "]+ ) \ [^\ ]+ \ [^\ ]+ \ (?P<client_ip> [0-9a-f:.\[\]]+ ) \ [^\ ]+ \ [^\ ]+ $
  # Envoy does not escape quotes. With those, or with further fields: first Istio's, then its own.
  - |
    (?x) ^
    \[ (?P<event_time> [^\]]+ ) \] \ " (?P<request> [^\ ]+ \ [^\ ]+ \ [^\ ]+ ) "
    \ (?P<status> [0-9]+ ) \ (?P<flags> [^\ ]+ )
    # Older releases have one quoted field here, or a reason with spaces between its braces.
    \ (?: " [^"]* " | (?P<details> [^\ "{]+ (?: \{ [^"]* \} )? | [^\ ]+ ) \ [^\ ]+ ) \ " [^"]* "
    \ (?P<up_bytes> [0-9]+ ) \ (?P<down_bytes> [0-9]+ )
    \ (?P<duration_ms> [0-9-]+ ) \ (?P<upstream_time> [0-9-]+ )
    \ " (?P<forwarded_for> [^"]* ) "\ " (?P<user_agent> (?: [^\]] | \] [^\ ] | \]\ [^"] )* \]? ) "
    \ " (?P<request_id> [^"]* ) "\ " (?P<host> [^"\ ]* ) "\ " (?P<upstream> [^"\ ]* ) "
    \ (?P<cluster> [^\ "]+ ) \ [^\ "]+ \ [^\ "]+
    # A pipe or one of Envoy's own listeners is no client.
    \ (?: (?P<client_ip> [0-9a-f:.\[\]]+ (?: % [^\ "]+ )? ) | (?: envoy: | [/@-] ) [^\ "]* ) \ [^\ "]+
    (?: \ (?: " [^"]* " | [^\ "]* [^\ "\]] ) )+ $
  - |
    (?x) ^
    \[ (?P<event_time> [^\]]+ ) \] \ " (?P<request> [^\ ]+ \ [^\ ]+ \ [^\ ]+ ) "
    \ (?P<status> [0-9]+ ) \ (?P<flags> [^\ ]+ )
    \ (?P<up_bytes> [0-9]+ ) \ (?P<down_bytes> [0-9]+ )
    \ (?P<duration_ms> [0-9-]+ ) \ (?P<upstream_time> [0-9-]+ )
    \ " (?P<forwarded_for> [^"]* ) "\ " (?P<user_agent> (?: [^\]] | \] [^\ ] | \]\ [^"] )*? \]? ) "
    \ " (?P<request_id> [^"]* ) "\ " (?P<host> [^"\ ]* ) "\ " (?P<upstream> - | [^"\ ]* [:/] [^"\ ]* ) "
    (?: \ (?: " [^"]* " | [^\ "]* [^\ "\]] ) )* $

description: The default access log of Kubernetes' ingress-nginx controller.
dataset: http
role: site
kind: regex
escaping: backslash
duration_unit: s
time_formats: ["%d/%b/%Y:%H:%M:%S %z"]
time_pattern: '\[([0-9]{2}/[^\]]+)\]'
# The controller's messages, nginx's errors, and the banner.
skip: |
  (?x) ^ (?: [IWEF][0-9]{4}\ [0-9:.]+\ | [0-9/]{10}\ [0-9:]{8}\ \[[a-z]+\]\ | -+$
  | NGINX\ Ingress\ controller$ | (?: Release | Build | Repository | nginx\ version ):\ )
extra:
  proxy_upstream_name: service
  proxy_alternative_upstream_name: other_service
  upstream_response_time: upstream_time
  upstream_status: upstream_status
  req_id: req_id
pattern:
  # The usual line. With no choices in it, this is read several times as fast as the next.
  - |
    (?x) ^
    (?P<client_ip> [0-9a-f:.]+ ) \ -\ [^\ ]+ \ \[ (?P<event_time> [^\]\[]+ ) \]
    \ " (?P<request> [^"]* ) "\ (?P<status> [0-9]+ ) \ (?P<down_bytes> [0-9]+ )
    \ " (?P<referrer> [^"]* ) "\ " (?P<user_agent> [^"]* ) "
    \ (?P<up_bytes> [0-9]+ ) \ (?P<duration_ms> [0-9.]+ )
    \ \[ (?P<service> [^\]]* ) \] \ \[ (?P<other_service> [^\]]* ) \]
    \ (?P<upstream> [^\ ,]+ ) \ [0-9-]+ \ (?P<upstream_time> [0-9.-]+ )
    \ (?P<upstream_status> [0-9-]+ ) \ (?P<req_id> [^\ ]+ ) $
  # A request that was tried more than once has a list in each of the four upstream fields.
  - |
    (?x) ^
    (?P<client_ip> [0-9a-f:.]+ ) \ -\ [^\ "]+ (?: \ [^\ "-] [^\ ":]* )*
    \ \[ (?P<event_time> [^\]\[]+ ) \]
    \ " (?P<request> [^"]* ) "\ (?P<status> [0-9]+ ) \ (?P<down_bytes> [0-9]+ )
    \ " (?P<referrer> [^"]* ) "\ " (?P<user_agent> [^"]* ) "
    \ (?P<up_bytes> [0-9]+ ) \ (?P<duration_ms> [0-9.]+ )
    \ \[ (?P<service> [^\]]* ) \] \ \[ (?P<other_service> [^\]]* ) \]
    \ (?P<upstream> [^\ ,]+ (?: (?: , | \ : ) \ [^\ ,]+ )* )
    \ [0-9-]+ (?: (?: , | \ : ) \ [0-9-]+ )*
    \ (?P<upstream_time> [0-9.-]+ (?: (?: , | \ : ) \ [0-9.-]+ )* )
    \ (?P<upstream_status> [0-9-]+ (?: (?: , | \ : ) \ [0-9-]+ )* )
    \ (?P<req_id> [^\ ]+ )
    # Any further fields, but not the time of a line glued on to a torn one.
    (?: \ (?: " [^"]* " | \[ [^\ ]* \] | [^\ "\[] [^\ ]* ) )* $
  # A connection to one of the controller's TCP or UDP services.
  - |
    (?x) ^
    \[ (?P<client_ip> [0-9a-f:.]+ ) \] \ \[ (?P<event_time> [^\]]+ ) \] \ (?: TCP | UDP ) \ [0-9]+
    \ (?P<down_bytes> [0-9]+ ) \ (?P<up_bytes> [0-9]+ ) \ (?P<duration_ms> [0-9]+\.[0-9]{3} ) $

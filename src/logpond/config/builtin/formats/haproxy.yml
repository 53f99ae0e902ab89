description: HAProxy's HTTP log (`option httplog` or `httpslog`), from syslog or standard output.
dataset: http
role: site
kind: regex
escaping: haproxy
duration_unit: ms
client_port: always
nulls: ["-1"]
time_formats: ["%d/%b/%Y:%H:%M:%S%.f"]
time_pattern: ' \[([0-9]{2}/[^\]]+)\]'
skip: |
  (?x) ^ (?: [^"{/]*? \  | <[0-9]+> )?
  (?: \[ (?: NOTICE | WARNING | ALERT ) \] | Proxy\ \S+\ (?: started | stopped )
  | (?: Backup\ )? Server\ \S+/ | (?: Health | Agent )\ check\ for\ | Running\ on\ backup
  | (?: Stopping | Pausing | Enabling | Resuming | Paused | Resumed )\ (?: proxy | frontend | backend )
  | (?: backend | proxy )\ \S+\ has\ no\ server | (?: haproxy | Executable )\ (?: version | path )
  ) (?: [^\[] | \[ [^0-9] )* $
extra:
  frontend: frontend
  timers: timers
  termination_state: termination_state
  request_headers: request_headers
  response_headers: response_headers
  error: error
pattern:
  # The usual line, bare and after `haproxy[PID]: `. These are read twice as fast as the third.
  - |
    (?x) ^
    (?P<client_ip> [0-9a-f:.]+ ) \ \[ (?P<event_time> [^\]]+ ) \]
    \ (?P<frontend> [^\ ~]+ ) (?P<url_scheme> ~ )? \ (?P<upstream> [^\ <]+ )
    \ (?P<timers> [0-9-]+ / [0-9-]+ / [0-9-]+ / [0-9-]+ / (?P<duration_ms> [0-9]+ ) )
    \ (?P<status> [0-9]+ ) \ (?P<down_bytes> [0-9]+ ) \ [^\ ]+ \ [^\ ]+
    \ (?P<termination_state> [A-Za-z-]{4} ) \ [0-9/]+ \ [0-9/]+
    \ (?: \{ (?P<request_headers> [^{}]* ) \} \ (?: \{ (?P<response_headers> [^{}]* ) \} \ )? )?
    " (?P<request> [^"]* ) " (?: \ [^"]* )? $
  - |
    (?x) ^ [^\["]* \[ [0-9]+ \]: \x20
    (?P<client_ip> [0-9a-f:.]+ ) \ \[ (?P<event_time> [^\]]+ ) \]
    \ (?P<frontend> [^\ ~]+ ) (?P<url_scheme> ~ )? \ (?P<upstream> [^\ <]+ )
    \ (?P<timers> [0-9-]+ / [0-9-]+ / [0-9-]+ / [0-9-]+ / (?P<duration_ms> [0-9]+ ) )
    \ (?P<status> [0-9]+ ) \ (?P<down_bytes> [0-9]+ ) \ [^\ ]+ \ [^\ ]+
    \ (?P<termination_state> [A-Za-z-]{4} ) \ [0-9/]+ \ [0-9/]+
    \ (?: \{ (?P<request_headers> [^{}]* ) \} \ (?: \{ (?P<response_headers> [^{}]* ) \} \ )? )?
    " (?P<request> [^"]* ) " (?: \ [^"]* )? $
  - |
    (?x) ^ (?: [^"{/]*? \  | <[0-9]+> )?
    (?: (?P<client_ip> [0-9a-f:.]+ : [0-9]+ ) | unix:[0-9]+ ) \ \[ (?P<event_time> [^\]]+ ) \]
    \ (?P<frontend> [^\ ~]+ ) (?P<url_scheme> ~ )? \ (?: [^\ /]+ /<NOSRV> | (?P<upstream> [^\ ]+ ) )
    \ (?P<timers> [0-9-]+ / [0-9-]+ / [0-9-]+ / [0-9-]+ / \+? (?P<duration_ms> [0-9-]+ ) )
    \ (?P<status> [0-9-]+ ) \ \+? (?P<down_bytes> [0-9]+ ) \ [^\ ]+ \ [^\ ]+      # and two cookies
    \ (?P<termination_state> [^\ ]{4} ) \ [0-9/+]+ \ [0-9/]+                      # and the queues
    (?: \ \{ (?P<request_headers> [^{}]* ) \} )? (?: \ \{ (?P<response_headers> [^{}]* ) \} )?
    \ " (?P<request> [^"]* ) " (?: \ (?: " [^"]* " | [^\ "]+ ) )* $
  # A connection that failed before any request, and one to a frontend in TCP mode.
  - |
    (?x) ^ (?: [^"{/]*? \  | <[0-9]+> )?
    (?: (?P<client_ip> [0-9a-f:.]+ : [0-9]+ ) | unix:[0-9]+ ) \ \[ (?P<event_time> [^\]]+ ) \]
    \ (?P<frontend> [^\ ~/]+ )
    (?: / [^\ ]+ :\ (?P<error> [^\["]+ )
    | ~? \ (?: [^\ /]+ /<NOSRV> | (?P<upstream> [^\ ]+ ) )
      \ (?P<timers> [0-9-]+ / [0-9-]+ / \+? (?P<duration_ms> [0-9-]+ ) )
      \ \+? (?P<down_bytes> [0-9]+ ) \ (?P<termination_state> [^\ ]{2} ) \ [0-9/+]+ \ [0-9]+/[0-9]+
    ) $

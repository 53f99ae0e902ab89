description: Amazon S3's server access log.
dataset: http
role: site
kind: regex
escaping: none
duration_unit: ms
time_formats: ["%d/%b/%Y:%H:%M:%S %z"]
time_pattern: '\[([^\]]+)\]'
extra:
  bucket: bucket
  requester: requester
  operation: operation
  key: key
  error_code: error_code
  object_size: object_size
pattern:
  # The usual line. With no choices in it, this is read several times as fast as the next.
  - |
    (?x) ^
    [^\ ]+ \ (?P<bucket> [^\ ]+ ) \ \[ (?P<event_time> [^\]]+ ) \] \ (?P<client_ip> [^\ ]+ )
    \ (?P<requester> [^\ ]+ ) \ [^\ ]+ \ (?P<operation> [^\ ]+ ) \ (?P<key> [^\ ]+ )
    \ " (?P<request> [^"]* ) "\ (?P<status> [0-9-]+ ) \ (?P<error_code> [^\ ]+ )
    \ (?P<down_bytes> [0-9-]+ ) \ (?P<object_size> [0-9-]+ ) \ (?P<duration_ms> [0-9-]+ ) \ [0-9-]+
    \ " (?P<referrer> [^"]* ) "\ " (?P<user_agent> [^"]* ) "
    \ [^\ "]+ \ [^\ "]+ \ [^\ "]+ \ [^\ "]+ \ [^\ "]+
    \ (?P<host> [^\ "]+ ) \ (?P<url_scheme> - | TLS[vV][0-9.]+ ) (?: \ [^"\[]* )? $
  # S3 does not escape quotes, and leaves them off a field that is `-`. Older logs end sooner.
  - |
    (?x) ^
    [^\ ]+ \ (?P<bucket> [^\ ]+ ) \ \[ (?P<event_time> [^\]]+ ) \] \ (?P<client_ip> [^\ ]+ )
    \ (?P<requester> [^\ ]+ ) \ [^\ ]+ \ (?P<operation> [^\ ]+ ) \ (?P<key> [^\ ]+ )
    \ (?: - | " (?P<request> [^\ ]* (?: \ [^\[][^\ ]* )*? ) " )
    \ (?P<status> [0-9-]+ ) \ (?P<error_code> [^\ ]+ )
    \ (?P<down_bytes> [0-9-]+ ) \ (?P<object_size> [0-9-]+ ) \ (?P<duration_ms> [0-9-]+ ) \ [0-9-]+
    \ (?: - | " (?P<referrer> [^"]* | [^\ ]* ) " )
    # Any text, but not the `[02/` of a line glued on to a torn one.
    \ (?: - | " (?P<user_agent> (?: [^\[] | \[ [0-9]* [^0-9/] )*? ) " )
    \ [^\ "]+                                                        # the object's version
    (?:
      \ [^\ "]+ \ [^\ "]+ \ [^\ "]+ \ [^\ "]+                        # host id, signature, cipher, login
      \ (?P<host> [^\ "]+ ) \ (?P<url_scheme> - | TLS[vV][0-9.]+ )
      (?: \ (?: "[^"]*" | [^\ "\[]+ ) )*
    )? $

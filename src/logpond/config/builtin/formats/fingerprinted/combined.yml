# Never run, and never to be edited: see `as_fingerprinted` in config/formats.py.
pattern:
  # The usual line. With no choices in it, this is read several times as fast as the next.
  - |
    (?x) ^
    (?P<client_ip> [0-9A-Fa-f.:]+ ) \ -\ -\ \[ (?P<event_time> [^\]]+ ) \]
    \ " (?P<request> [^"\\]* ) "\ (?P<status> [0-9]+ ) \ (?P<down_bytes> [0-9-]+ )
    \ " (?P<referrer> [^"\\]* ) "\ " (?P<user_agent> [^"\\]* ) " $
  - |
    (?x) ^
    (?: (?P<host> [A-Za-z0-9_.*-]+ | \[[0-9A-Fa-f:]+\] ) (?: :[0-9]+ )? [\ \t]+ )??
    (?P<client_ip> [^\ \t,]+ ) (?: ,\ ?[^\ \t,]+ )* [\ \t]+       # the first of a forwarded list
    # Identity and user. A user's name may have spaces, but a later "-" belongs to a glued-on line.
    (?: - [\ \t]+ [^\[\ \t]+ (?: [\ \t]+ (?: [^\[\ \t-] | [^\[\ \t]{2,} ) )*
    | [^\ \t]+ [\ \t]+ [^\ \t]+
    ) [\ \t]+
    \[ (?P<event_time> [^\]]+ ) \] [\ \t]+
    " (?P<request> (?: [^"\\] | \\. )* ) " [\ \t]+
    (?P<status> [^\ \t]+ ) [\ \t]+
    (?P<down_bytes> [^\ \t]+ )
    (?:
      [\ \t]+ " (?P<referrer> (?: [^"\\] | \\. )* ) "
      [\ \t]+ " (?P<user_agent> (?: [^"\\] | \\. )* ) "
      # Any further fields, but not the `] "GET ` of a line glued on to a torn one.
      (?: [\ \t] (?: [^\]] | \] (?: $ | [^\ ] | \ [^"] | \ " [A-Z]* [^A-Z\ ] ) )* )?
    | [\ \t] [^"]*
    )? $

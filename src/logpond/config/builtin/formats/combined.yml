description: Apache's and nginx's access log, common or combined, with or without a leading vhost.
dataset: http
role: site
kind: regex
client_prefix: true
time_formats: ["%d/%b/%Y:%H:%M:%S%.f %z", "%d/%b/%Y:%H:%M:%S%.f", "%+", "%Y-%m-%d %H:%M:%S%.f"]
time_pattern: '\[([^\]]+)\]'
pattern:
  # The usual line. With no choices in it, this is read several times as fast as the next.
  - |
    (?x) ^
    (?P<client_ip> [^\[]* ) \[ (?P<event_time> [^\]\[]+ ) \]
    \ " (?P<request> [^"\\]* ) "\ (?P<status> [0-9]+ ) \ (?P<down_bytes> [0-9-]+ )
    \ " (?P<referrer> [^"\\]* ) "\ " (?P<user_agent> [^"\\]* ) "
    (?: \ " (?P<forwarded_for> [^"\\]* ) " )? $
  - |
    (?x) ^
    (?P<client_ip> (?: [^\[] | \[ [^\]\ \t]* \] )*
      # A client chooses its user name, which may have brackets, but no colon or quote.
      | [^\["]+ \ -\ [^:"]+ \x20 )
    \[ (?P<event_time> [^\]\[]+ ) \] [\ \t]+
    " (?P<request> (?: [^"\\] | \\. )* ) " [\ \t]+
    (?P<status> [^\ \t]+ ) [\ \t]+
    (?P<down_bytes> [^\ \t]+ )
    (?:
      [\ \t]+ " (?P<referrer> (?: [^"\\] | \\. )* ) "
      [\ \t]+ " (?P<user_agent> (?: [^"\\] | \\. )* ) "
      (?: [\ \t]+ " (?P<forwarded_for> (?: [^"\\] | \\. )* ) " )?
      # Any further fields, but not the `] "GET ` of a line glued on to a torn one.
      (?: [\ \t] (?: [^\]] | \] (?: $ | [^\ ] | \ [^"] | \ " [A-Z]* [^A-Z\ ] ) )* )?
    | [\ \t] [^"]*
    )? $

"""The servers' log settings, as they stand in their configuration and in `logpond.yml`."""

NGINX = {
    "main": """
log_format  main  '$remote_addr - $remote_user [$time_local] "$request" '
                  '$status $body_bytes_sent "$http_referer" '
                  '"$http_user_agent" "$http_x_forwarded_for"';
""",
    "ingress": """
log_format ingress
    '$remote_addr - $remote_user [$time_local] "$request" '
    '$status $body_bytes_sent "$http_referer" "$http_user_agent" '
    '$request_length $request_time [$proxy_upstream_name] [$proxy_alternative_upstream_name] '
    '$upstream_addr $upstream_response_length $upstream_response_time $upstream_status $req_id';
""",
    "timed": """
log_format timed '$remote_addr $remote_user [$time_iso8601] $http_host "$request" '  # who's there
                 '$status ${body_bytes_sent}B "$http_referer" "$http_user_agent" '
                 "xff=\\"$http_x_forwarded_for\\" "
                 # The app's side.
                 '$upstream_addr $upstream_status $upstream_response_time $request_time '
                 '$upstream_cache_status "$http_cookie" "$http_authorization"';
""",
    "tabs": r"""
log_format tabs '$msec\t$remote_addr:$remote_port\t$request_method\t'
                '$scheme://$http_host$request_uri\t$status\t$body_bytes_sent\t$http_user_agent\t'
                '$http_referer\t$http_x_forwarded_for\t$upstream_response_time';
""",
    **{
        name: f"log_format {name} {escape}"
        """
    '{"time": "$time_iso8601", "client": {"ip": "$remote_addr", "user": "$remote_user", '
    '"xff": "$http_x_forwarded_for"}, "host": "$http_host", "request": "$request", '
    '"status": $status, "bytes": $body_bytes_sent, "took": $request_time, '
    '"referrer": "$http_referer", "agent": "$http_user_agent", '
    '"upstream": {"address": "$upstream_addr", "took": "$upstream_response_time"}}';
"""
        for name, escape in {"json": "escape=json", "json_shaped": ""}.items()
    },
}

APACHE = {
    "combined": r"""
LogFormat "%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\"" combined
""",
    "vhost": r"""
LogFormat "%v:%p %h %l %u %t \"%r\" %>s %O \"%{Referer}i\" \"%{User-Agent}i\"" vhost
""",
    "timed": r"""
LogFormat "%a %{c}a [%{%d.%m.%Y %T}t.%{msec_frac}t %{%z}t] %{host}i \"%r\" %>s %B %I %O \
\"%!404{referer}i\" \"%{user-agent}i\" \"%{X-Forwarded-For}i\" %{ms}T 100%% %X" timed
""",
    "parts": r"""
LogFormat "%{usec}t\t%a\t%{Host}i\t%m\t%U%q\t%H\t%>s\t%b\t%D\t%{Referer}i\t%{User-Agent}i" parts
""",
    "json": r"""
LogFormat "{ \"time\":\"%{%Y-%m-%dT%H:%M:%S%z}t\", \"ip\":\"%a\", \"host\":\"%{Host}i\", \
  \"request\":\"%r\", \"status\":%>s, \"bytes\":%B, \"micros\":%D, \"headers\": { \
  \"agent\":\"%{User-Agent}i\", \"referrer\":\"%{Referer}i\", \
  \"xff\":\"%{X-Forwarded-For}i\" } }" json
""",
}

SETTINGS = {
    "nginx": "".join(f"{each}\naccess_log {name}.log {name};\n" for name, each in NGINX.items()),
    "apache": "".join(f"{each}\nCustomLog {name}.log {name}\n" for name, each in APACHE.items()),
    # Otherwise it removes the header before it logs it.
    "traefik": "forwardedHeaders: {insecure: true}",
}

# A line of each format, for formats.py. A name in angle brackets is a value of the request.
combined:
  line: <ip> - - [<clf> +0000] "GET <path> HTTP/1.1" <status> <down> "http://<host>/" "<agent>"
alb:
  line: >-
    h2 <date>T<time>.<fraction>412Z app/shop/0a1b2c3d4e5f6071 <ip>:<port> 10.0.0.9:8080 0.001
    <seconds> 0.000 <status> <status> <up> <down> "GET https://<host>:443<path> HTTP/2.0" "<agent>"
    ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2
    arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/web/8192a3b4c5d6e7f8
    "Root=1-65e1a2b3-<flow>abcde" "<host>" "session-reused" 0 <date>T<time>.<fraction>000Z "forward"
    "-" "-" "10.0.0.9:8080" "<status>" "-" "-" TID_<flow>
elb:
  line: >-
    <date>T<time>.<fraction>412Z shop <ip>:<port> 10.0.0.9:8080 0.000041 <seconds> 0.000023 <status>
    <status> <up> <down> "GET https://<host>:443<path> HTTP/1.1" "<agent>"
    ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2
cloudfront:
  delimiter: "\t"
  line: >-
    <date> <time> AMS1-P2 <down> <ip> GET d1a2b3c4d5e6f7.cloudfront.net <stem> <status>
    https://<host>/ <agent_percent> <query>%2520a - Hit <flow>Zm9vYmFyYmF6cXV4MQ<phone>== <host> https
    <up> <seconds> - TLSv1.3 TLS_AES_128_GCM_SHA256 Hit HTTP/2.0 - - <port> <seconds> Hit text/html
    <down> - -
s3_access:
  line: >-
    0f1e2d3c4b5a69780f1e2d3c4b5a69780f1e2d3c4b5a69780f1e2d3c4b5a6978 shop-files [<clf> +0000] <ip> -
    <flow> REST.GET.OBJECT <stem> "GET <path> HTTP/1.1" <status> - <down> <down> <ms> <ms>
    "https://<host>/" "<agent>" - <flow>Zm9vYmFyYmF6cXV4MQ<flow>Zm9vYmFyYmF6cXV4MQ= -
    TLS_AES_128_GCM_SHA256 - <host> TLSv1.3 - -
w3c:
  header: >-
    #Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip
    cs(User-Agent) cs(Referer) sc-status sc-substatus sc-win32-status time-taken
  line: <date> <time> 10.0.0.9 GET <stem> <query> 443 - <ip> <agent_plus> https://<host>/ <status> 0 0 <ms>
haproxy:
  line: >-
    <ip>:<port> [<clf>.<fraction>] www~ web/one 0/0/1/<ms>/<ms> <status> <down> - - ---- 12/12/3/1/0
    0/0 "GET <path> HTTP/1.1"
haproxy through syslog:
  line: >-
    <date>T<time>.<fraction>412+00:00 edge haproxy[4100]: <ip>:<port> [<clf>.<fraction>] www~ web/one
    0/0/1/<ms>/<ms> <status> <down> - - ---- 12/12/3/1/0 0/0 {<host>|<agent>} "GET <path> HTTP/1.1"
caddy:
  line: >-
    {"level":"info", "ts":<epoch>.<fraction>4127, "logger":"http.log.access.log0",
    "msg":"handled request", "request":{"remote_ip":"<ip>", "remote_port":"<port>",
    "client_ip":"<ip>", "proto":"HTTP/2.0", "method":"GET", "host":"<host>", "uri":"<path>",
    "headers":{"User-Agent":["<agent>"], "Accept":["*/*"], "Accept-Encoding":["gzip, br"],
    "Referer":["https://<host>/"]}, "tls":{"resumed":false, "version":772, "cipher_suite":4865,
    "proto":"h2", "server_name":"<host>"}}, "bytes_read":0, "user_id":"", "duration":<seconds>,
    "size":<down>, "status":<status>, "resp_headers":{"Server":["Caddy"],
    "Content-Type":["text/html"]}}
traefik:
  line: >-
    {"ClientAddr":"<ip>:<port>", "ClientHost":"<ip>", "ClientPort":"<port>", "ClientUsername":"-",
    "DownstreamContentSize":<down>, "DownstreamStatus":<status>, "Duration":<ms>412733,
    "OriginContentSize":<down>, "OriginDuration":<ms>302511, "OriginStatus":<status>,
    "Overhead":110222, "RequestAddr":"<host>", "RequestContentSize":0, "RequestCount":<hundredths>,
    "RequestHost":"<host>", "RequestMethod":"GET", "RequestPath":"<path>", "RequestPort":"-",
    "RequestProtocol":"HTTP/2.0", "RequestScheme":"https", "RetryAttempts":0,
    "RouterName":"shop@file", "ServiceAddr":"10.0.0.9:8080", "ServiceName":"web@file",
    "ServiceURL":"http://10.0.0.9:8080", "StartLocal":"<date>T<time>.<fraction>412733Z",
    "StartUTC":"<date>T<time>.<fraction>412733Z", "entryPointName":"websecure", "level":"info",
    "msg":"", "request_User-Agent":"<agent>", "time":"<date>T<time>Z"}
ingress_nginx:
  line: >-
    <ip> - - [<clf> +0000] "GET <path> HTTP/2.0" <status> <down> "https://<host>/" "<agent>" <up>
    <seconds> [shop-web-80] [] 10.0.0.9:8080 <down> <seconds> <status> <flow><phone>
envoy:
  line: >-
    [<date>T<time>.<fraction>Z] "GET <path> HTTP/1.1" <status> - 0 <down> <ms> <ms> "<ip>" "<agent>"
    "<flow>-4a6b-<port>-7c8d9e" "<host>" "10.0.0.9:8080"
cloudflare:
  line: >-
    {"CacheCacheStatus":"hit", "ClientCountry":"nl", "ClientIP":"<ip>",
    "ClientRequestHost":"<host>", "ClientRequestMethod":"GET", "ClientRequestURI":"<path>",
    "ClientRequestUserAgent":"<agent>", "EdgeEndTimestamp":<epoch><fraction>912000,
    "EdgeResponseBytes":<down>, "EdgeResponseStatus":<status>,
    "EdgeStartTimestamp":<epoch><fraction>412000, "RayID":"<flow>"}

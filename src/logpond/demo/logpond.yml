# The demo project. Everyone and every site in its logs is made up.
timezone: Asia/Shanghai

sources:
  gateway: {format: operator_http, path: logs/gateway, region: henan}
  web: {format: combined, path: logs/web, host: blog.example.com}

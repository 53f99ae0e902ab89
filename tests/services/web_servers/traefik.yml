global: {checkNewVersion: false, sendAnonymousUsage: false}
entryPoints:
  web:
    address: 127.0.0.1:@port
    proxyProtocol: {trustedIPs: [127.0.0.1]}
    @settings
accessLog:
  filePath: traefik.log
  format: json
  fields:
    headers:
      names: {User-Agent: keep, Referer: keep, X-Forwarded-For: keep}

# Traefik reads this file a second time, for its routes.
providers:
  file: {filename: traefik.yml}
http:
  routers:
    shop: {rule: "PathPrefix(`/`)", service: shop}
    ready: {rule: "Path(`/ready`)", priority: 99, service: shop, observability: {accessLogs: false}}
  services:
    shop:
      loadBalancer:
        servers: [{url: "http://127.0.0.1:@app_port"}]

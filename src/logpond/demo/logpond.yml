# The demo project. Everyone and every site in its logs is made up.
timezone: Asia/Shanghai

sources:
  gateway: {format: operator_http, path: logs/gateway, region: henan}
  web: {format: combined, path: logs/web, host: blog.example.com}
  shop:
    path: logs/shop
    host: shop.example.com
    log_format: >-
      $remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent
      "$http_referer" "$http_user_agent" $scheme $request_time $country
  app: {format: user_action, path: logs/app}
  search: {format: search_log4j, path: logs/search, logger: com.example.SearchLog}
  calls: {format: call_record, path: logs/calls}
  conn: {format: zeek_conn, path: logs/conn}
  dns: {format: zeek_dns, path: logs/dns}
  mms: {format: vendor_mms, path: logs/mms}

# MMS logs differ by vendor, so the project says how its own are laid out.
formats:
  vendor_mms:
    dataset: mms
    kind: delimited
    delimiter: "|"
    fields: {event_time: 0, subscriber: 1, other_party: 2, direction: 3, content_type: 4, size_bytes: -1}

# So that every copy of the demo has the same visitor ids. A real project keeps this secret.
site: {visitor_key: the demo has nothing to hide}

search_forms:
  FIND_ORDER: [ORDERNO, STATUS, OFFICE, FAX]

reference:
  contacts: contacts.tsv

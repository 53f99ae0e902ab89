description: One row per request, as landed. Holds duplicates and days that have not been checked.
extra_fields: [request, server_ip]
columns:
  - {name: subscriber, identifies: person, description: "Who made the request: the logged id, or else the client's address."}
  - {name: client_ip, identifies: address, description: The client's address.}
  - {name: device_id, identifies: device, description: "The handset's id, such as an IMEI."}
  - {name: network, description: The access network's type.}
  - {name: cell, description: The cell or access point.}
  - {name: host, description: "The host asked for, in lower case and with no port."}
  - {name: url, description: The cleaned URL. NULL when the request has none.}
  - {name: raw_url, description: "The URL as logged, where it differs from url."}
  - {name: method, description: The HTTP method.}
  - {name: status, type: int, minimum: 0, description: The HTTP status.}
  - {name: user_agent, description: The User-Agent header.}
  - {name: referrer, description: The Referer header.}
  - {name: logged_category, description: The site type that the gateway itself logged.}
  - {name: up_bytes, type: bigint, default: 0, minimum: 0, description: Bytes from the client.}
  - {name: down_bytes, type: bigint, default: 0, minimum: 0, description: Bytes to the client.}
  - {name: duration_ms, type: double, minimum: 0, appended: true, description: "How long the request took, in milliseconds."}
  - {name: upstream, appended: true, description: The server that a proxy passed the request to.}
  - {name: cache_status, appended: true, description: "What a cache did with the request, as it logged that, such as HIT or MISS."}
  - {name: forwarded_for, has_ids: list, appended: true, description: The X-Forwarded-For header.}
  - {name: extra, has_ids: json, appended: true, description: "Logged fields that have no column, as a JSON object."}

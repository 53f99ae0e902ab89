description: One row per network connection.
columns:
  - {name: subscriber, identifies: person, description: "Who connected: the logged id, or else the client's address."}
  - {name: client_ip, identifies: address, description: The client's address.}
  - {name: client_port, type: int, minimum: 0, description: The client's port.}
  - {name: server_ip, description: The server's address.}
  - {name: server_port, type: int, minimum: 0, description: The server's port.}
  - {name: protocol, lower_case: true, description: "The transport, such as tcp."}
  - {name: service, description: "The application protocol, such as http."}
  - {name: state, description: "How the connection ended, as logged."}
  - {name: duration_s, type: double, minimum: 0, description: Its length in seconds.}
  - {name: up_bytes, type: bigint, default: 0, minimum: 0, description: Bytes from the client.}
  - {name: down_bytes, type: bigint, default: 0, minimum: 0, description: Bytes to the client.}

description: One row per DNS look-up.
columns:
  - {name: subscriber, identifies: person, description: "Who asked: the logged id, or else the client's address."}
  - {name: client_ip, identifies: address, description: The client's address.}
  - {name: server_ip, description: The resolver's address.}
  - {name: query, lower_case: true, description: "The name asked for, in lower case."}
  - {name: query_type, description: "The record type, such as AAAA."}
  - {name: response_code, description: "NOERROR or 0 for success. NULL when there was no reply."}
  - {name: answers, description: "The answers, as logged."}

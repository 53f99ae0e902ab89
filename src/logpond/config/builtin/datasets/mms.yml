description: One row per multimedia message.
columns:
  - {name: subscriber, identifies: person, description: Whose message it is.}
  - {name: other_party, identifies: person, phone: sometimes, description: The number or address at the other end.}
  - {name: direction, description: "Sent or received, as logged."}
  - {name: content_type, description: The message's media type.}
  - {name: status, description: "The result, as logged."}
  - {name: size_bytes, type: bigint, default: 0, minimum: 0, description: The message's size.}

description: One row per call.
columns:
  - {name: caller, identifies: person, required: true, phone: always, description: The number that called.}
  - {name: callee, identifies: person, required: true, phone: always, description: The number that was called.}
  - {name: duration_s, type: bigint, required: true, minimum: 0, description: The call's length in seconds.}

models:
  - name: subscriber_mms
    description: One row per day and subscriber, summing up their multimedia messages.
    data_tests:
      - has_grain: {arguments: {columns: [dt, subscriber]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: subscriber, data_type: string, description: The subscriber. NULL for the records with none.}
      - {name: messages, data_type: bigint, description: "Their messages, sent or received."}
      - {name: other_parties, data_type: bigint, description: Distinct numbers or addresses at the other end.}
      - {name: size_bytes, data_type: bigint, description: The messages' size.}

unit_tests:
  - name: another_party_counts_once
    model: subscriber_mms
    given:
      - input: ref('stg_mms')
        rows:
          - {subscriber: a, other_party: b, size_bytes: 1}
          - {subscriber: a, other_party: b, size_bytes: 2}
    expect:
      rows:
        - {subscriber: a, messages: 2, other_parties: 1, size_bytes: 3}

models:
  - name: subscriber_conn
    description: One row per day and subscriber, summing up their connections.
    data_tests:
      - has_grain: {arguments: {columns: [dt, subscriber]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: subscriber, data_type: string, description: The subscriber. NULL for the records with none.}
      - {name: connections, data_type: bigint, description: Their connections.}
      - {name: servers, data_type: bigint, description: Distinct server addresses.}
      - {name: up_bytes, data_type: bigint, description: Bytes from them.}
      - {name: down_bytes, data_type: bigint, description: Bytes to them.}
      - {name: total_bytes, data_type: bigint, description: Both together.}
      - {name: duration_s, data_type: double, description: "The connections' length in seconds, where it is logged."}

unit_tests:
  - name: a_connection_with_no_duration_still_counts
    model: subscriber_conn
    given:
      - input: ref('stg_conn')
        rows:
          - {subscriber: a, server_ip: x, up_bytes: 1, down_bytes: 2, duration_s: 0.1}
          - {subscriber: a, server_ip: x, up_bytes: 4, down_bytes: 8, duration_s: 0.2}
          - {subscriber: b, server_ip: x, up_bytes: 0, down_bytes: 0, duration_s: null}
    expect:
      rows:
        - {subscriber: a, connections: 2, servers: 1, total_bytes: 15, duration_s: 0.3}
        - {subscriber: b, connections: 1, servers: 1, total_bytes: 0, duration_s: 0}

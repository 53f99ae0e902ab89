models:
  - name: call_stats_daily
    description: One row per day and phone number.
    data_tests:
      - has_grain: {arguments: {columns: [dt, phone]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: phone, data_type: string, description: The number.}
      - {name: name, data_type: string, description: Its name in the contacts.}
      - {name: calls_made, data_type: bigint, description: Calls from it. A call to oneself counts here.}
      - {name: calls_received, data_type: bigint, description: Calls to it from others.}
      - {name: calls, data_type: bigint, description: Both together.}
      - {name: duration_s, data_type: bigint, description: Their length in seconds.}

unit_tests:
  - name: both_directions_add_up
    model: call_stats_daily
    given:
      - input: ref('call_legs')
        rows:
          - {phone: "110", direction: out, duration_s: 1}
          - {phone: "110", direction: out, duration_s: 2}
          - {phone: "110", direction: in, duration_s: 4}
    expect:
      rows:
        - {phone: "110", calls_made: 2, calls_received: 1, calls: 3, duration_s: 7}

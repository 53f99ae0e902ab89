models:
  - name: call_legs
    description: One row per call and side, stored in order of phone. A call to oneself has one.
    config:
      meta: {sorted_by: [phone, event_time]}
    data_tests:
      - not_null: {arguments: {column_name: phone}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: phone, data_type: string, description: The number on this side.}
      - {name: name, data_type: string, description: Its name in the contacts.}
      - {name: other_phone, data_type: string, description: The number on the other side., config: {meta: {identifies: person}}}
      - {name: other_name, data_type: string, description: Its name in the contacts.}
      - {name: direction, data_type: string, description: "out if phone made the call, else in."}
      - {name: event_time, data_type: timestamp, description: "When it started, in UTC."}
      - {name: local_time, data_type: timestamp, description: "The same moment in the project's time zone."}
      - {name: duration_s, data_type: bigint, description: Its length in seconds.}
      - {name: source, data_type: string, description: The source's name.}

unit_tests:
  - name: a_call_has_two_sides_unless_it_is_to_oneself
    model: call_legs
    given:
      - input: ref('stg_call')
        rows:
          - {caller: "110", callee: "120"}
          - {caller: "110", callee: "110"}
      - input: source('call', 'contacts')
        rows:
          - {phone: "110", name: Ann}
    expect:
      rows:
        - {phone: "110", name: Ann, other_phone: "120", other_name: null, direction: out}
        - {phone: "120", name: null, other_phone: "110", other_name: Ann, direction: in}
        - {phone: "110", name: Ann, other_phone: "110", other_name: Ann, direction: out}

models:
  - name: int_behaviour
    description: >
      Behaviour events, summed so that no request is stored twice. One row per day, source,
      subscriber, device, cell, network, hour and category. Device, cell, network and hour are NULL
      where neither training nor scoring will read them.
    columns:
      - {name: dt, data_type: string}
      - {name: source, data_type: string}
      - {name: region, data_type: string}
      - name: subscriber
        data_type: string
        data_tests: [not_null]
      - {name: device_id, data_type: string}
      - {name: user_agent, data_type: string}
      - {name: cell, data_type: string}
      - {name: network, data_type: string}
      - {name: event_hour, data_type: bigint}
      - {name: category, data_type: string}
      - {name: requests, data_type: bigint, description: "Requests with a subscriber and, where one is logged, a device."}
      - {name: visits, data_type: bigint, description: Those that thinning keeps.}
      - {name: total_bytes, data_type: bigint, description: The bytes of those that it keeps.}
      - {name: sampled_requests, data_type: bigint, description: The requests in the day's training sample.}
      - {name: sampled_visits, data_type: bigint, description: The visits in it.}
      - {name: withheld, data_type: string, description: "Why the row may not be used: opted_out, sensitive or NULL."}

unit_tests:
  - name: thinning_looks_at_the_previous_usable_row_of_the_day
    model: int_behaviour
    overrides:
      vars:
        interests_enabled: true
        thin_seconds: "1.500000"
        sample_per_day: 50
        sources_with_devices: [gw]
        sensitive_categories: ["'health'"]
      macros:
        interest_tree: ""
    given:
      - input: ref('stg_http')
        rows:
          # A chain of close requests is one visit. The tie at its start goes by hash.
          - {dt: d1, source: web, subscriber: a, event_time: "2024-03-01 10:00:00", line_hash: b0, total_bytes: 1}
          - {dt: d1, source: web, subscriber: a, event_time: "2024-03-01 10:00:00", line_hash: a0, total_bytes: 2}
          - {dt: d1, source: web, subscriber: a, event_time: "2024-03-01 10:00:01.5", line_hash: "10", total_bytes: 4}
          - {dt: d1, source: web, subscriber: a, event_time: "2024-03-01 10:00:03", line_hash: c0, total_bytes: 8}
          - {dt: d1, source: gw, subscriber: a, event_time: "2024-03-01 10:00:04", line_hash: c1, total_bytes: 16}
          - {dt: d1, source: web, subscriber: a, event_time: "2024-03-01 10:00:04.501", line_hash: 7f, total_bytes: 32}
          - {dt: d2, source: web, subscriber: a, event_time: "2024-03-01 10:00:05", line_hash: ff, total_bytes: 64, url: clinic}
          - {dt: d2, source: web, subscriber: "+1", event_time: "2024-03-01 10:00:05", line_hash: fe, total_bytes: 128}
          - {dt: d2, source: web, subscriber: null, event_time: "2024-03-01 10:00:05", line_hash: fd, total_bytes: 256}
      - input: ref('int_url_labels')
        rows: [{url: clinic, category: Health/Clinics}]
      - input: ref('int_page_labels')
        rows: []
      - input: source('knowledge', 'hosts')
        rows: []
      - input: source('interests', 'opt_outs')
        rows: [{subscriber_key: "1"}]
      - input: source('inputs', 'ledger')
        rows: [{dt: d1, dataset: http, records_read: 100}, {dt: d2, dataset: http, records_read: 3}]
    expect:
      rows:
        - {dt: d1, subscriber: a, requests: 5, visits: 2, total_bytes: 34, sampled_requests: 2, sampled_visits: 1, withheld: null}
        - {dt: d2, subscriber: a, requests: 1, visits: 1, total_bytes: 64, sampled_requests: 1, sampled_visits: 1, withheld: sensitive}
        - {dt: d2, subscriber: "+1", requests: 1, visits: 1, total_bytes: 128, sampled_requests: 1, sampled_visits: 1, withheld: opted_out}

  - name: context_is_kept_for_training_examples_and_for_what_a_tree_will_score
    model: int_behaviour
    overrides:
      vars: {interests_enabled: true, sample_per_day: 50, sources_with_devices: []}
      macros:
        interest_tree: "'news'"
    given:
      - input: ref('stg_http')
        rows:
          - {dt: d1, source: web, subscriber: sampled, url: paper, line_hash: "10", cell: c1, local_time: "2024-03-01 07:00:00"}
          - {dt: d1, source: web, subscriber: unsampled, url: paper, line_hash: f0, cell: c2, local_time: "2024-03-01 08:00:00"}
          - {dt: d1, source: web, subscriber: unlabelled, url: other, line_hash: f1, cell: c3, local_time: "2024-03-01 09:00:00"}
      - input: ref('int_url_labels')
        rows: []
      - input: ref('int_page_labels')
        rows: [{page: paper, category: news}]
      - input: source('knowledge', 'hosts')
        rows: []
      - input: source('interests', 'opt_outs')
        rows: []
      - input: source('inputs', 'ledger')
        rows: [{dt: d1, dataset: http, records_read: 100}]
    expect:
      rows:
        - {subscriber: sampled, cell: c1, event_hour: 7}
        - {subscriber: unsampled, cell: null, event_hour: null}
        - {subscriber: unlabelled, cell: c3, event_hour: 9}

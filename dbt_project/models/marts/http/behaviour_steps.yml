models:
  - name: behaviour_steps
    description: >
      One row per day and source: how many requests each step towards interests removed, in
      order, and how many remain. The other counts add up to `requests`.
    data_tests:
      - has_grain: {arguments: {columns: [dt, source]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: source, data_type: string, description: The source.}
      - {name: requests, data_type: bigint, description: Its published requests.}
      - {name: no_subscriber, data_type: bigint, description: Removed for having no subscriber.}
      - {name: no_device, data_type: bigint, description: "Removed for having no device, where the format logs one."}
      - {name: thinned, data_type: bigint, description: Removed for following the subscriber's previous request too soon.}
      - {name: opted_out, data_type: bigint, description: Removed because the subscriber opted out.}
      - {name: sensitive_visits, data_type: bigint, description: Removed for their category.}
      - {name: labelled_visits, data_type: bigint, description: "Kept, with a label."}
      - {name: unlabelled_visits, data_type: bigint, description: "Kept, for the decision tree to classify."}

unit_tests:
  - name: a_request_is_counted_at_the_first_step_that_removes_it
    model: behaviour_steps
    overrides:
      vars: {interests_enabled: true, sources_with_devices: [gw]}
    given:
      - input: ref('stg_http')
        rows:
          - {dt: d1, source: gw, subscriber: null, device_id: null}
          - {dt: d1, source: gw, subscriber: a, device_id: null}
          - {dt: d1, source: web, subscriber: a, device_id: null}
          - {dt: d1, source: web, subscriber: a, device_id: null}
          - {dt: d1, source: web, subscriber: b, device_id: null}
      - input: ref('int_behaviour')
        rows:
          - {dt: d1, source: web, category: news, requests: 2, visits: 1}
          - {dt: d1, source: web, category: news, requests: 1, visits: 1, withheld: opted_out}
    expect:
      rows:
        - {source: gw, requests: 2, no_subscriber: 1, no_device: 1, thinned: 0, opted_out: 0, labelled_visits: 0}
        - {source: web, requests: 3, no_subscriber: 0, no_device: 0, thinned: 1, opted_out: 1, labelled_visits: 1}

models:
  - name: interest_examples
    description: >
      What the tree learns from: a bounded sample of each day's labelled requests, with their
      context. One row per group of sampled requests that share subscriber, context and category.
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: subscriber, data_type: string, description: "Kept so that a later opt-out applies. Never an attribute."}
      - name: category
        data_type: string
        description: The URL's label.
        data_tests: [not_null]
      - {name: requests, data_type: bigint, description: "Sampled requests, before thinning."}
      - {name: visits, data_type: bigint, description: Those that thinning kept.}
      - {name: event_hour, data_type: int, description: "The local hour, 0 to 23."}
      - {name: event_weekday, data_type: int, description: 1 for Monday to 7 for Sunday.}
      - {name: network, data_type: string, description: The access network's type.}
      - {name: region, data_type: string, description: The source's region.}
      - {name: place, data_type: string, description: From the cells file.}
      - {name: age, data_type: double, description: From the users file.}
      - {name: gender, data_type: string, description: From the users file.}
      - {name: occupation, data_type: string, description: From the users file.}
      - {name: education, data_type: string, description: From the users file.}
      - {name: device_kind, data_type: string, description: From the devices file.}
      - {name: device_brand, data_type: string, description: From the devices file.}
      - {name: device_size, data_type: string, description: From the devices file.}

unit_tests:
  - name: examples_are_the_sampled_requests_with_a_label
    model: interest_examples
    given:
      - input: ref('int_behaviour_context')
        rows:
          - {subscriber: a, category: news, requests: 9, visits: 5, sampled_requests: 2, sampled_visits: 1}
          - {subscriber: b, category: news, requests: 9, visits: 5, sampled_requests: 0, sampled_visits: 0}
          - {subscriber: c, category: null, requests: 9, visits: 5, sampled_requests: 2, sampled_visits: 1}
    expect:
      rows:
        - {subscriber: a, category: news, requests: 2, visits: 1}

models:
  - name: subscriber_dns
    description: One row per day and subscriber, summing up their DNS look-ups.
    data_tests:
      - has_grain: {arguments: {columns: [dt, subscriber]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: subscriber, data_type: string, description: The subscriber. NULL for the records with none.}
      - {name: lookups, data_type: bigint, description: Their look-ups.}
      - {name: distinct_names, data_type: bigint, description: Distinct names asked for.}
      - {name: failed, data_type: bigint, description: "Those answered with an error, such as NXDOMAIN."}
      - {name: unanswered, data_type: bigint, description: Those with no response code.}

unit_tests:
  - name: no_reply_is_not_an_error
    model: subscriber_dns
    given:
      - input: ref('stg_dns')
        rows:
          - {query: a, response_code: NoError}
          - {query: a, response_code: "0"}
          - {query: b, response_code: NXDOMAIN}
          - {query: b, response_code: null}
    expect:
      rows:
        - {lookups: 4, distinct_names: 2, failed: 1, unanswered: 1}

models:
  - name: http_enriched
    description: One row per request, without duplicates, with its URL's label.
    # It also has the columns of landed.http, as the dataset declares them.
    config:
      meta: {landed_columns: true}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: site, data_type: string, description: The site's name.}
      - {name: category, data_type: string, description: What the page is about. NULL if it has no label.}
      - {name: topic, data_type: string, description: A finer subject within the category.}
      - {name: author, data_type: string, description: The page's author or performer.}
      - name: label_source
        data_type: string
        description: "Where the label came from: rule, instance (a crawled page), list (a public site list) or NULL."
        data_tests:
          - accepted_values: {arguments: {values: [rule, instance, list]}}

unit_tests:
  - name: enrichment_keeps_every_request_and_never_mixes_two_labels
    model: http_enriched
    given:
      - input: ref('stg_http')
        rows:
          - {url: known, host: listed, subscriber: x}
          - {url: "known?token", subscriber: y}
          - {url: "known?special", host: listed, subscriber: y}
          - {url: unknown, subscriber: x}
          - {url: other, host: listed, subscriber: x}
          - {url: null, host: listed, subscriber: z}
      - input: ref('int_page_labels')
        rows: [{page: known, category: news, topic: politics, label_source: rule}]
      - input: source('knowledge', 'hosts')
        rows: [{host: listed, category: video, label_source: list}]
      - input: ref('int_url_labels')
        rows:
          - {url: "known?special", category: sport, label_source: rule}
          - {url: not requested, category: music, label_source: instance}
    expect:
      rows:
        - {url: known, subscriber: x, category: news, topic: politics, label_source: rule}
        - {url: "known?token", subscriber: y, category: news, topic: politics, label_source: rule}
        - {url: "known?special", subscriber: y, category: sport, topic: null, label_source: rule}
        - {url: unknown, subscriber: x, category: null, topic: null, label_source: null}
        - {url: other, subscriber: x, category: video, topic: null, label_source: list}
        - {url: null, subscriber: z, category: null, topic: null, label_source: null}

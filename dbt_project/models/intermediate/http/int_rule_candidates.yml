models:
  - name: int_rule_candidates
    description: One row per URL and key that a rule would need to have to match it.
    config: {materialized: view}
    columns:
      - name: precedence
        description: 1 the page with its query, 2 the page, 3 a path prefix, 4 a domain.
      - name: match_key
        description: The text to look up among the rules of this kind.
        data_tests: [not_null]

unit_tests:
  - name: candidates_end_at_whole_segments_and_labels
    model: int_rule_candidates
    given:
      - input: ref('int_url_totals')
        rows:
          - {url: "https://m.a.cn/news/1?p=2", host: m.a.cn}
          - {url: "http://m.a.cn/newsy", host: m.a.cn}
          - {url: "http://nota.cn/", host: nota.cn}
      - input: source('http', 'rules')
        rows:
          - {kind: prefix, match_key: m.a.cn/news/}
          - {kind: domain, match_key: a.cn}
    expect:
      rows:
        - {url: "https://m.a.cn/news/1?p=2", precedence: 1, match_key: "m.a.cn/news/1?p=2"}
        - {url: "https://m.a.cn/news/1?p=2", precedence: 2, match_key: m.a.cn/news/1}
        - {url: "https://m.a.cn/news/1?p=2", precedence: 3, match_key: m.a.cn/news/}
        - {url: "https://m.a.cn/news/1?p=2", precedence: 4, match_key: a.cn}
        - {url: "http://m.a.cn/newsy", precedence: 2, match_key: m.a.cn/newsy}
        - {url: "http://m.a.cn/newsy", precedence: 4, match_key: a.cn}
        - {url: "http://nota.cn/", precedence: 2, match_key: nota.cn/}

models:
  - name: int_url_labels
    description: One row per labelled URL. The most specific rule wins, and any rule beats an instance.
    data_tests:
      - has_grain: {arguments: {columns: [url]}}
    columns:
      - {name: label_source, description: rule or instance.}

unit_tests:
  - name: the_most_specific_rule_wins_and_instances_come_last
    model: int_url_labels
    given:
      - input: ref('int_rule_candidates')
        rows:
          - {url: page, precedence: 2, kind: page, match_key: a.cn/x}
          - {url: page, precedence: 3, kind: prefix, match_key: a.cn/news/sport/}
          - {url: deep, precedence: 3, kind: prefix, match_key: a.cn/news/}
          - {url: deep, precedence: 3, kind: prefix, match_key: a.cn/news/sport/}
          - {url: deep, precedence: 4, kind: domain, match_key: a.cn}
          - {url: other, precedence: 4, kind: domain, match_key: a.cn}
          - {url: seen, precedence: 2, kind: page, match_key: a.cn/news/}
          - {url: unknown, precedence: 2, kind: page, match_key: b.cn/}
      - input: source('http', 'rules')
        rows:
          - {kind: page, match_key: a.cn/x, category: one page}
          - {kind: prefix, match_key: a.cn/news/, category: news}
          - {kind: prefix, match_key: a.cn/news/sport/, category: sport}
          - {kind: domain, match_key: a.cn, category: portal}
      - input: source('http', 'instances')
        rows:
          - {url: other, category: guessed, topic: guessed}
          - {url: seen, category: music, topic: jazz}
    expect:
      rows:
        - {url: page, category: one page, topic: null, label_source: rule}
        - {url: deep, category: sport, topic: null, label_source: rule}
        - {url: other, category: portal, topic: null, label_source: rule}
        - {url: seen, category: music, topic: jazz, label_source: instance}

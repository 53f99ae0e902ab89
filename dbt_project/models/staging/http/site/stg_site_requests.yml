models:
  - name: stg_site_requests
    description: One row per request to a site, with its robot or browser.
    columns:
      - {name: robot, description: The robot's name. NULL for a person.}
      - name: visitor_key
        description: The key of the visitors' hashes. No mart has it.
        data_tests: [not_null]

unit_tests:
  - name: an_empty_agent_is_a_robot_only_where_agents_are_logged
    model: stg_site_requests
    given:
      - input: ref('stg_http')
        rows:
          - {dt: d1, source: web, user_agent: curl}
          - {dt: d1, source: web, user_agent: null}
          - {dt: d1, source: haproxy, user_agent: null}
          - {dt: d1, source: gateway, user_agent: curl}
      - input: source('sites', 'site_sources')
        rows:
          - {dt: d1, source: web, empty_agent_is_robot: true}
          - {dt: d1, source: haproxy, empty_agent_is_robot: false}
      - input: source('sites', 'site_agents')
        rows: [{user_agent: curl, robot: curl, robot_kind: tool}]
    expect:
      rows:
        - {source: web, robot: curl, robot_kind: tool}
        - {source: web, robot: (empty agent), robot_kind: other}
        - {source: haproxy, robot: null, robot_kind: null}

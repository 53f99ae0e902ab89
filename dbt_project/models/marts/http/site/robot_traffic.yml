models:
  - name: robot_traffic
    description: One row per day, host and robot.
    data_tests:
      - has_grain: {arguments: {columns: [dt, host, robot, kind]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: host, data_type: string, description: The site's host.}
      - {name: robot, data_type: string, description: The robot's name.}
      - {name: kind, data_type: string, description: "search, ai, feed, monitor, tool or other."}
      - {name: requests, data_type: bigint, description: Its requests.}
      - {name: total_bytes, data_type: bigint, description: Bytes from clients and to clients together.}

unit_tests:
  - name: people_are_not_among_the_robots
    model: robot_traffic
    given:
      - input: ref('request_traffic')
        rows:
          - {robot: curl, robot_kind: tool, requests: 1, total_bytes: 10}
          - {robot: curl, robot_kind: tool, requests: 2, total_bytes: 20}
          - {robot: null, requests: 4, total_bytes: 40}
    expect:
      rows: [{robot: curl, kind: tool, requests: 3, total_bytes: 30}]

# Checks on each day of each site's host. They belong to the dataset http.
checks:
  - name: site_requests_add_up
    description: site_traffic and endpoint_health each hold all of a site's requests.
    table: site_measures
    type: expect_column_values_to_be_between
    kwargs: {column: stray_requests, max_value: 0}
    show: [host, requests]

  - name: site_page_views_add_up
    description: page_views, sessions, page_traffic, client_traffic and site_traffic agree on page views.
    table: site_measures
    type: expect_column_values_to_be_between
    kwargs: {column: stray_page_views, max_value: 0}
    show: [host, page_views]

  - name: site_sessions_add_up
    description: Each session has one entry and one exit in page_traffic, and is in referrer_traffic.
    table: site_measures
    type: expect_column_values_to_be_between
    kwargs: {column: stray_sessions, max_value: 0}
    show: [host, sessions]

  - name: jump_in_server_errors
    description: A site's share of server errors is not both twice that of the week before and 2 points above it.
    severity: warn
    table: site_measures
    where: server_errors >= 10 and server_error_share >= 2 * usual_server_error_share
    type: expect_column_values_to_be_between
    kwargs: {column: server_error_rise, max_value: 0.02}
    show: [host, server_error_share, usual_server_error_share]

  - name: jump_in_robots
    description: Robots' share of a site's requests is at most 20 points above that of the week before.
    severity: warn
    table: site_measures
    where: requests >= 100
    type: expect_column_values_to_be_between
    kwargs: {column: robot_rise, max_value: 0.2}
    show: [host, robot_share, usual_robot_share]

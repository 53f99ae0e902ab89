# Checks on each day of app behaviour.
checks:
  - name: engagement_keeps_actions
    description: Engagement counts every published action, once for each of its articles.
    table: user_action_measures
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: counted_actions, column_B: published_actions}

  - name: incomplete_actions
    description: At most 10% of the actions on articles lack their user or their article.
    severity: warn
    table: user_action_measures
    type: expect_column_values_to_be_between
    kwargs: {column: incomplete_share, max_value: 0.1}

# Checks on each day's interests. They belong to the dataset http.
checks:
  - name: behaviour_steps_add_up
    description: Every request is removed by one step or kept. See marts.behaviour_steps.
    table: interest_measures
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: accounted_for, column_B: requests}

  - name: interests_keep_visits
    description: Every labelled visit is in a profile, once.
    table: interest_measures
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: observed_visits, column_B: labelled_visits}

  - name: context_adds_no_visits
    description: No more visits are predicted than had no label.
    table: interest_measures
    type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: unlabelled_visits, column_B: predicted_visits, or_equal: true}

  - name: nothing_forbidden_is_profiled
    description: No profile holds a sensitive category, or someone who opted out.
    table: interest_measures
    type: expect_column_values_to_be_between
    kwargs: {column: forbidden_rows, max_value: 0}

# Logpond also sets these variables, from the settings and the reference files:
#   interests_enabled      false leaves every interest model empty
#   thin_seconds           a request this soon after the one before it is no new visit
#   sample_per_day         about how many of a day's requests are offered for training
#   bytes_weight           the part that bytes play in a score
#   sources_with_devices   the sources whose format logs a device
#   sensitive_categories   SQL literals, in lower case
#   match_agents           whether any device is listed by its user agent
sources:
  - name: interests
    description: The reference files, with one row per key. A file that is not set gives no rows.
    schema: "{{ target.schema }}"
    tables:
      - name: users
        identifier: "{{ var('prefix') }}interest_users"
      - name: devices
        identifier: "{{ var('prefix') }}interest_devices"
        description: "`matched_by` is id (whole, or its first eight digits) or agent (a part of it)."
      - name: cells
        identifier: "{{ var('prefix') }}interest_cells"
      - name: opt_outs
        identifier: "{{ var('prefix') }}interest_opt_outs"
      - name: tree
        identifier: "{{ var('prefix') }}interest_tree"
        description: The newest tree as a SQL expression. It has no row before the first training.

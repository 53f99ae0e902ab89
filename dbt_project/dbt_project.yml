name: logpond
version: "1.0.0"
profile: logpond
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false

# After a leading comment, dbt-hive would cut a model's SQL off at its own first comment.
query-comment: null

# Logpond runs this project for each build, and sets these variables:
#   datasets          the datasets being built
#   columns           each stored model's column names and types
#   prefix            what the build's scratch tables start with
#   tables_location   the folder that stored models are written in
#   session           on Hive, the settings that each job needs
#   ranking           the block of that name in logpond.yml

# Below each layer, a folder is named after the dataset that its models belong to.
models:
  logpond:
    staging:
      +materialized: view
    intermediate:
      +materialized: table
    marts:
      +materialized: partitioned
    measures:
      +materialized: partitioned

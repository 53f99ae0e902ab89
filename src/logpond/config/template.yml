# A Logpond project. Relative paths start in this folder. ${NAME} takes a value from the
# environment. Settings that are commented out show their defaults, or an example.

# Days begin and end in this zone. Choose it before the first run.
timezone: UTC

# Where logs arrive. `logpond preview NAME` shows how a source is read, and writes nothing.
sources:
  web:
    format: combined            # Apache or nginx. `logpond detect PATH` names another log's
    path: logs/web              # a file, a folder or a glob; plain or compressed
    # host: www.example.com     # for lines that do not name their host
    # trusted_proxies: [10.0.0.0/8]   # believe the X-Forwarded-For that these add
    # encoding: utf-8
    # exclude: ["error*"]
    # drop_params: ["utm_*"]    # query parameters to drop from URLs, or: all
    # required: false           # true: a day with no records from here fails
    # until: 2030-12-31         # its last day; after it, the source is retired
    # expect_every: 15m         # send a notice when it goes this long without a record

  # gateway:
  #   format: operator_http
  #   path: /data/flume/gateway
  #   region: henan

# How URLs are ranked. The head is the URLs that carry the first head_share of a day.
# ranking:
#   by: total_bytes             # or up_bytes, down_bytes, requests
#   head_share: 0.8
#   head_limit: 100000

# How long after midnight Airflow waits for a day's last files.
# settle: 90m

# Who is told of failures, warnings and silent sources, as Apprise URLs.
# notify:
#   - mailtos://logpond:${SMTP_PASSWORD}@example.com?smtp=mail.example.com&to=ops@example.com
#   - url: ${SLACK_WEBHOOK}
#     when: [failure]

# Everything is kept until this says otherwise. A day's summaries outlast its landed rows.
# retention:
#   landed.*: 90d
#   marts.http_enriched: 90d
#   marts.call_legs: 90d

# Marts that read other days are built after the daily ones. Switch off those you do not need.
# derived:
#   cohort_retention: false

# privacy:
#   hash_key: ${LOGPOND_HASH_KEY}   # land keyed hashes instead of ids; decide before the first run
#   group: analysts                 # who else may read the warehouse's files

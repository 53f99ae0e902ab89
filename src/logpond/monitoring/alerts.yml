# Example alert rules for Logpond's metrics. Fit the limits to your own schedule and volume.
groups:
  - name: logpond
    rules:
      - alert: LogpondMetricsMissing
        expr: absent(logpond_metrics_timestamp_seconds)
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: Logpond's metrics are not being scraped.
          description: No other Logpond alert can fire. Check the target, and run `logpond doctor`.

      - alert: LogpondMetricsOld
        expr: time() - logpond_metrics_timestamp_seconds > 3600
        labels: {severity: critical}
        annotations:
          summary: Logpond's metrics file has not been written for an hour.
          description: Check the job that runs `logpond metrics --output`.

      - alert: LogpondSourceSilent
        expr: logpond_source_silent == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The source {{ $labels.source }} is silent.
          description: Check what writes and ships its logs, and that runs still take place.

      - alert: LogpondManyRejects
        expr: |
          sum without (outcome) (logpond_source_recent_lines{outcome="rejected"} >= 10)
            / sum without (outcome) (logpond_source_recent_lines{outcome!="skipped"}) > 0.02
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 2% of the recent lines of {{ $labels.source }} are rejected.
          description: The table landed.rejects has the reasons.

      - alert: LogpondDaysFailed
        expr: logpond_dataset_partitions{state="failed"} > 0
        labels: {severity: critical}
        annotations:
          summary: Days of {{ $labels.dataset }} have failed their checks.
          description: Analysts keep the last good version. `logpond status` shows the checks.

      - alert: LogpondRebuildCrashed
        expr: logpond_dataset_crashed_rebuilds > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: A build of {{ $labels.dataset }} crashed.
          description: Read that run's log, and build the days again.

      # Today is stale for most of the day, and yesterday until it has settled.
      - alert: LogpondDaysNotBuilt
        expr: logpond_dataset_partitions{state="stale"} > 1
        for: 12h
        labels: {severity: warning}
        annotations:
          summary: Days of {{ $labels.dataset }} have waited 12 hours for a build.
          description: Check that runs still take place. `logpond status` shows what they wait for.

      - alert: LogpondBuildSlow
        expr: logpond_last_build_duration_seconds > 3600
        labels: {severity: warning}
        annotations:
          summary: The latest build of {{ $labels.dataset }} took over an hour.
          description: That is usual only for a backfill.

      - alert: LogpondExportBehind
        expr: logpond_export_lag_seconds > 3600 or logpond_export_up == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The export {{ $labels.export }} is behind.
          description: Run `logpond exports` to see what is pending, and why.

      - alert: LogpondBrokerDown
        expr: logpond_stream_up == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The Kafka brokers of {{ $labels.source }} do not answer.
          description: Its lag is unknown. `logpond status` shows the error.

      - alert: LogpondStreamBehind
        expr: logpond_stream_landing_lag_messages > 1000000
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Over a million messages of {{ $labels.source }} have not landed.
          description: Start more `logpond stream` processes before Kafka deletes the messages.

      - alert: LogpondMessagesLost
        expr: delta(logpond_stream_lost_messages[1h]) > 0 and logpond_stream_up == 1
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted messages of {{ $labels.source }} before they had landed.
          description: Land more often, or raise the topic's retention.

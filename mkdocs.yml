site_name: Logpond
site_description: A log warehouse on Airflow, dbt and Great Expectations.

# The site must work with no network. So there is no `repo_url`, for which the theme would call
# GitHub, and no `offline` plugin, which loads a script from a CDN. Browsers run the search only on
# pages that are served, as by `mkdocs serve`; with these URLs, the rest also works from disk.
use_directory_urls: false

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight]

plugins: [search]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start:
      - index.md
      - tutorial.md
  - How-to guides:
      - Load logs:
          - how-to/analyze-log-files.md
          - how-to/add-a-source.md
          - how-to/use-your-log-format.md
          - how-to/define-a-format.md
          - how-to/read-wrapped-logs.md
          - how-to/read-remote-files.md
          - how-to/read-kafka.md
      - Query and share:
          - how-to/query.md
          - how-to/write-the-report.md
          - how-to/export.md
          - how-to/use-python.md
          - how-to/publish-live-events.md
      - Model and check:
          - how-to/write-a-model.md
          - how-to/build-over-many-days.md
          - how-to/add-a-view.md
          - how-to/add-a-check.md
          - how-to/change-a-model.md
      - Schedule and monitor:
          - how-to/schedule-in-airflow.md
          - how-to/install-in-your-airflow.md
          - how-to/run-on-several-workers.md
          - how-to/trigger-your-own-dag.md
          - how-to/backfill.md
          - how-to/monitor.md
      - Fix and maintain:
          - how-to/fix-a-failed-day.md
          - how-to/reload-a-source.md
          - how-to/withdraw-a-file.md
          - how-to/rename-or-remove-a-source.md
          - how-to/back-up-and-repair.md
          - how-to/upgrade.md
      - Protect personal data:
          - how-to/set-retention.md
          - how-to/erase-personal-data.md
          - how-to/hash-ids.md
      - Label URLs and find interests:
          - how-to/label-urls.md
          - how-to/import-site-lists.md
          - how-to/crawl-pages.md
          - how-to/write-a-template.md
          - how-to/build-interest-profiles.md
          - how-to/select-an-audience.md
      - Run on a cluster:
          - how-to/deploy-on-a-cluster.md
          - how-to/connect-to-a-secured-cluster.md
          - how-to/deploy-on-emr-or-cloudera.md
          - how-to/run-local-services.md
  - Reference:
      - reference/commands.md
      - reference/settings.md
      - reference/tables.md
      - reference/checks.md
      - reference/python-api.md
      - reference/performance.md
      - Logs:
          - reference/formats.md
          - reference/web-formats.md
          - reference/log-format-variables.md
          - reference/custom-formats.md
          - reference/datasets.md
          - reference/reading-files.md
          - reference/remote-sources.md
          - reference/streaming.md
          - reference/reloading.md
      - Models and results:
          - reference/models.md
          - reference/derived-marts.md
          - reference/model-changes.md
          - reference/site-metrics.md
          - reference/sql.md
          - reference/report.md
          - reference/exports.md
      - Operations:
          - reference/airflow.md
          - reference/airflow-pages.md
          - reference/days-page.md
          - reference/monitoring.md
          - reference/doctor.md
          - reference/personal-data.md
      - Labels and interests:
          - reference/rules.md
          - reference/crawler.md
          - reference/templates.md
          - reference/rendering.md
          - reference/interests.md
      - Clusters:
          - reference/cluster.md
          - reference/older-hive.md
          - reference/local-services.md
  - Design:
      - architecture.md
      - how-to/develop.md
  - Glossary: glossary.md

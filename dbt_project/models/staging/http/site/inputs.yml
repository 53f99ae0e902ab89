# The models in the folders called `site` are part of a build only if one of its sources is a site.
# Logpond gives them the block `site` of logpond.yml as a variable, in which `patterns`, `channels`,
# `routes` and `campaign_clues` hold SQL literals.
sources:
  - name: sites
    description: What Logpond worked out from the distinct values in a build's rows.
    schema: "{{ target.schema }}"
    tables:
      - name: site_sources
        identifier: "{{ var('prefix') }}site_sources"
        description: One row per day and source that is a site.
      - name: site_agents
        identifier: "{{ var('prefix') }}site_agents"
        description: One row per user agent, with its robot, or else its browser, OS and device.
      - name: site_campaigns
        identifier: "{{ var('prefix') }}site_campaigns"
        description: One row per logged URL that names a campaign, or its source or medium.
      - name: site_countries
        identifier: "{{ var('prefix') }}site_countries"
        description: One row per client address that the project's .mmdb file has a country for.
      - name: site_history
        identifier: "{{ var('prefix') }}site_history"
        description: The published site_traffic of the week before the build's days. Only checks use it.

models:
  - name: sessions
    description: One row per session. Its source, channel and campaign are those of its first page view.
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: start_time, data_type: timestamp, description: "The time of its first page view, in UTC."}
      - {name: local_start_time, data_type: timestamp, description: "The same moment in the project's time zone."}
      - {name: source, data_type: string, description: The source's name.}
      - {name: host, data_type: string, description: The site's host.}
      - {name: session_id, data_type: string, description: The session's id. No other day or host has it.}
      - name: visitor_id
        data_type: string
        description: A keyed hash of the subscriber, or else of the address and agent. The same on every day.
        data_tests: [not_null]
      - {name: length_seconds, data_type: bigint, description: From its first page view to its last.}
      - {name: page_views, data_type: bigint, description: Its page views.}
      - {name: is_bounce, data_type: boolean, description: Whether it had only one page view.}
      - {name: entry_path, data_type: string, description: The first page's path.}
      - {name: exit_path, data_type: string, description: The last page's path.}
      - {name: channel, data_type: string, description: "direct, search, social, ai, campaign or referral."}
      - {name: referrer_host, data_type: string, description: The host that it came from. NULL if that is the site's own.}
      - {name: campaign, data_type: string, description: "The URL's utm_campaign, decoded."}
      - {name: campaign_source, data_type: string, description: Its utm_source.}
      - {name: campaign_medium, data_type: string, description: Its utm_medium.}
      - name: subscriber_hash
        data_type: string
        description: A keyed hash of the landed subscriber, by which an erasure finds the row.
        config: {meta: {identifies: person}}

unit_tests:
  - name: a_session_runs_from_its_entry_to_its_exit
    model: sessions
    given:
      - input: ref('page_views')
        format: csv
        rows: |
          session_id,page_no,is_exit,event_time,path,referrer_host,campaign_medium
          a,1,false,2024-03-01 23:59:00,/in,www.google.co.uk,
          a,2,false,2024-03-01 23:59:30,/on,t.co,mail
          a,3,true,2024-03-02 00:01:05,/out,,
          b,1,true,2024-03-01 10:00:00,/only,t.co,mail
    expect:
      rows:
        - {entry_path: /in, exit_path: /out, length_seconds: 125, page_views: 3, is_bounce: false, channel: search}
        - {entry_path: /only, exit_path: /only, length_seconds: 0, page_views: 1, is_bounce: true, channel: campaign}

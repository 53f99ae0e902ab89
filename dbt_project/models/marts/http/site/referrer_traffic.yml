models:
  - name: referrer_traffic
    description: One row per day, host, channel, referrer host and campaign.
    data_tests:
      - has_grain: {arguments: {columns: [dt, host, channel, referrer_host, campaign]}}
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: host, data_type: string, description: The site's host.}
      - {name: channel, data_type: string, description: "direct, search, social, ai, campaign or referral."}
      - {name: referrer_host, data_type: string, description: "The host that the sessions came from, if any."}
      - {name: campaign, data_type: string, description: "The URL's utm_campaign, decoded."}
      - {name: sessions, data_type: bigint, description: Sessions that began in this way.}
      - {name: visitors, data_type: bigint, description: Distinct visitors. They cannot be added up across rows.}

unit_tests:
  - name: campaigns_from_one_referrer_stay_apart
    model: referrer_traffic
    given:
      - input: ref('sessions')
        rows:
          - {channel: campaign, referrer_host: t.co, campaign: spring, visitor_id: x}
          - {channel: campaign, referrer_host: t.co, campaign: spring, visitor_id: x}
          - {channel: campaign, referrer_host: t.co, campaign: autumn, visitor_id: x}
    expect:
      rows:
        - {campaign: spring, sessions: 2, visitors: 1}
        - {campaign: autumn, sessions: 1, visitors: 1}

models:
  - name: page_views
    description: One row per page view of a site.
    columns:
      - {name: dt, data_type: string, description: The day.}
      - {name: event_time, data_type: timestamp, description: "When it happened, in UTC."}
      - {name: local_time, data_type: timestamp, description: "The same moment in the project's time zone."}
      - {name: source, data_type: string, description: The source's name.}
      - {name: host, data_type: string, description: The site's host.}
      - {name: path, data_type: string, description: "The URL's path, without its query."}
      - {name: visitor_id, data_type: string, description: "A keyed hash of the subscriber, or else of the address and agent. The same on every day."}
      - name: session_id
        data_type: string
        description: The session's id. No other day or host has it.
        data_tests: [not_null]
      - {name: page_no, data_type: bigint, description: "Its place in the session, from 1."}
      - {name: is_exit, data_type: boolean, description: Whether it is the session's last.}
      - {name: referrer, data_type: string, description: The Referer header.}
      - {name: referrer_host, data_type: string, description: That header's host. NULL if it is the site's own.}
      - {name: campaign, data_type: string, description: "The URL's utm_campaign, decoded."}
      - {name: campaign_source, data_type: string, description: Its utm_source.}
      - {name: campaign_medium, data_type: string, description: Its utm_medium.}
      - {name: browser, data_type: string, description: The browser's family. NULL where the log has no agent.}
      - {name: os, data_type: string, description: The operating system's family.}
      - {name: device, data_type: string, description: "desktop, mobile, tablet or other."}
      - {name: country, data_type: string, description: "The country's ISO code, if it is known."}
      - name: subscriber_hash
        data_type: string
        description: A keyed hash of the landed subscriber, by which an erasure finds the row.
        config: {meta: {identifies: person}}

unit_tests:
  - name: a_session_ends_after_more_than_the_timeout
    model: page_views
    given:
      - input: ref('stg_site_requests')
        format: csv
        rows: |
          dt,visitor_key,host,client_ip,event_time,line_no,url,status,robot,referrer
          d1,k,a.cn,x,2024-03-01 10:00:00,2,http://a.cn/b,200,,https://www.a.cn/a
          d1,k,a.cn,x,2024-03-01 10:00:00,1,http://a.cn/a,200,,https://B.cn/
          d1,k,a.cn,x,2024-03-01 10:30:00,3,http://a.cn/c,304,,
          d1,k,a.cn,x,2024-03-01 10:40:00,4,http://a.cn/c.png,200,,
          d1,k,a.cn,x,2024-03-01 10:40:00,5,http://a.cn/gone,404,,
          d1,k,a.cn,x,2024-03-01 10:40:00,6,http://a.cn/c,200,curl,
          d1,k,a.cn,x,2024-03-01 11:00:01,7,http://a.cn/d,200,,
      - {input: "source('sites', 'site_campaigns')", rows: []}
      - {input: "source('sites', 'site_countries')", rows: []}
    expect:
      rows:
        - {path: /a, page_no: 1, is_exit: false, referrer_host: b.cn}
        - {path: /b, page_no: 2, is_exit: false, referrer_host: null}
        - {path: /c, page_no: 3, is_exit: true, referrer_host: null}
        - {path: /d, page_no: 1, is_exit: true, referrer_host: null}

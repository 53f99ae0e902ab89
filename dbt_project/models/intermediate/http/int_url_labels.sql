with candidates as (
    select * from {{ ref('int_rule_candidates') }}
),

rules as (
    select * from {{ source('http', 'rules') }}
),

instances as (
    select * from {{ source('http', 'instances') }}
),

matches as (
    select
        candidates.url,
        candidates.precedence,
        length(rules.match_key) as key_length,
        rules.site,
        rules.category,
        rules.topic,
        rules.author,
        'rule' as label_source
    from candidates
    inner join rules on candidates.kind = rules.kind and candidates.match_key = rules.match_key

    union all

    select url, 5 as precedence, 0 as key_length, site, category, topic, author, 'instance' as label_source
    from instances
),

ordered as (
    select
        matches.*,
        row_number() over (partition by url order by precedence, key_length desc) as choice
    from matches
)

select url, site, category, topic, author, label_source
from ordered
where choice = 1

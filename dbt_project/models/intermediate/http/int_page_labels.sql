with candidates as (
    select * from {{ ref('int_rule_candidates') }}
),

rules as (
    select * from {{ source('http', 'rules') }}
),

matches as (
    select
        candidates.page,
        rules.site,
        rules.category,
        rules.topic,
        rules.author,
        row_number() over (
            partition by candidates.page
            order by candidates.precedence, length(rules.match_key) desc
        ) as choice
    from candidates
    inner join rules on candidates.kind = rules.kind and candidates.match_key = rules.match_key
)

select page, site, category, topic, author, 'rule' as label_source
from matches
where choice = 1

-- Cuts each distinct URL to the lengths that rules have, so that matching is an equi-join.
with urls as (
    select distinct url, host, substr(url, instr(url, '://') + 3) as address
    from {{ ref('int_url_totals') }}
),

rules as (
    select * from {{ source('http', 'rules') }}
),

pages as (
    select
        url,
        address,
        substr(address, 1, instr(address || '?', '?') - 1) as page,
        substr(address, 1, instr(address, '/')) as site_root
    from urls
),

prefix_lengths as (
    select distinct
        substr(match_key, 1, instr(match_key, '/')) as site_root,
        length(match_key) as key_length
    from rules
    where kind = 'prefix'
),

domain_lengths as (
    select distinct length(match_key) as key_length
    from rules
    where kind = 'domain'
),

-- The parents of a host that are as long as some domain rule, and start after a dot.
domains as (
    select hosts.host, substr(hosts.host, -domain_lengths.key_length) as match_key
    from (select distinct host from urls) as hosts
    cross join domain_lengths
    where length(hosts.host) >= domain_lengths.key_length
        and substr('.' || hosts.host, -domain_lengths.key_length - 1, 1) = '.'
)

select url, 1 as precedence, 'page' as kind, address as match_key
from pages
where address <> page

union all

select url, 2 as precedence, 'page' as kind, page as match_key
from pages

union all

select
    pages.url,
    3 as precedence,
    'prefix' as kind,
    substr(pages.page || '/', 1, prefix_lengths.key_length) as match_key
from pages
inner join prefix_lengths on pages.site_root = prefix_lengths.site_root
where substr(pages.page || '/', prefix_lengths.key_length, 1) = '/'

union all

select urls.url, 4 as precedence, 'domain' as kind, domains.match_key
from urls
inner join domains on urls.host = domains.host

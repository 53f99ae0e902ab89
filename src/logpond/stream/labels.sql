-- Labels one batch of `visits` with the dbt project's own models, which are included as they are.
with int_url_totals as (
    select distinct url, host from visits where url is not null
),

source_instances as (
    select * from main.source_instances where url in (select url from int_url_totals)
),

int_rule_candidates as (
    {% include 'int_rule_candidates.sql' %}
),

int_page_labels as (
    {% include 'int_page_labels.sql' %}
),

int_url_labels as (
    {% include 'int_url_labels.sql' %}
),

labelled as (
    {{ with_labels('visits', 'int_url_labels', 'int_page_labels') }}
),

int_behaviour as (
    select
        labelled.*,
        case when opt_outs.subscriber_key is not null then 'opted_out' end as withheld
    from labelled
    left join source_opt_outs as opt_outs
        on {{ subscriber_key('labelled.subscriber') }} = opt_outs.subscriber_key
),

known as (
    select visit_no, site, category, topic, author, label_source
    from int_behaviour
    where withheld is null
        and (category is null or not ({{ is_among('category', var('sensitive_categories')) }}))
)

{% if attributes -%}
select known.*, {% for name in attributes %}context.{{ name }}, {% endfor %}
from known
left join (
    select * from ({% include 'int_behaviour_context.sql' %}) where category is null
) as context on known.visit_no = context.visit_no
{% else -%}
select * from known
{% endif -%}
order by known.visit_no

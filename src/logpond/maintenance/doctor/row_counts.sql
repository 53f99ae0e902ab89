{#- Each table's rows by day, and by source where it is landed. A mart is counted only to show
    that the engine can open its files. -#}
{% for table in tables -%}
{% set landed = table.schema == "landed" -%}
select
    '{{ table.qualified }}' as table_name,
    dt,
    {{ "source" if landed else "''" }} as source_name,
    cast(count(*) as bigint) as row_count
from {{ table.qualified }}
group by dt{{ ", source" if landed else "" }}
{{ "" if loop.last else "union all" }}
{% endfor %}

{# A URL without its query. On Hive 2 and 3, `substr` counts an emoji as two, and `instr` as one. #}
{% macro page_of(url) -%}
{%- if logpond_is_old_hive is defined and logpond_is_old_hive() -%} regexp_extract({{ url }}, '^[^?]*', 0)
{%- elif target is defined and target.type == 'duckdb' -%} split_part({{ url }}, '?', 1)
{%- else -%} substr({{ url }}, 1, instr({{ url }} || '?', '?') - 1)
{%- endif -%}
{%- endmacro %}

{# A URL without its scheme, as rules spell it. #}
{% macro address_of(url) -%}
substr({{ url }}, instr({{ url }}, '://') + 3)
{%- endmacro %}

{#
    Each row of `requests`, with the labels of its URL, or else those of its page, or else those of
    its host. Tokens in queries can make URLs as many as requests, while pages stay few enough to
    be joined in memory.
#}
{% macro with_labels(requests, url_labels, page_labels, hosts=none) -%}
select
    {{ requests }}.*
    {%- for name in ['site', 'category', 'topic', 'author', 'label_source'] %},
    case
        when of_url.url is not null then of_url.{{ name }}
        {{- logpond_host_label(requests, name) if hosts }}
        else of_page.{{ name }}
    end as {{ name }}
    {%- endfor %}
from {{ requests }}
left join {{ url_labels }} as of_url on {{ requests }}.url = of_url.url
left join {{ page_labels }} as of_page on {{ page_of(requests ~ '.url') }} = of_page.page
{%- if hosts %}
left join {{ hosts }} as of_host on {{ requests }}.host = of_host.host
{%- endif %}
{%- endmacro %}

{# Lists know no topic or author. Like rules, they label no request that lacks a URL. #}
{% macro logpond_host_label(requests, name) -%}
{%- if name not in ['topic', 'author'] %}
        when of_page.page is null and {{ requests }}.url is not null then of_host.{{ name }}
{%- endif -%}
{%- endmacro %}

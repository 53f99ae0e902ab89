{# Whether a host is one of `domains`, or is under one. Each length takes one comparison. #}
{% macro is_under(host, domains) -%}
(
    1 = 0
    {%- for length in domains | map('length') | unique %}
    or substr('.' || {{ host }}, -{{ length + 1 }}) in (
        {%- for domain in domains if domain | length == length %}
        {{ literal('.' ~ domain) }}{{ ',' if not loop.last }}
        {%- endfor %}
    )
    {%- endfor %}
)
{%- endmacro %}

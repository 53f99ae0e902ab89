{# Builds that share a scratch schema keep apart by a prefix of their own. #}
{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
    {{ var('prefix') }}{{ custom_alias_name or node.name }}
{%- endmacro %}

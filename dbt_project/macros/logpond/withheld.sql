{# Why a row may not go into a profile, or NULL. The query must have joined `opt_outs`. #}
{% macro logpond_withheld(category) -%}
case
    when opt_outs.subscriber_key is not null then 'opted_out'
    when {{ is_among(category, var('sensitive_categories')) }} then 'sensitive'
end
{%- endmacro %}

{#
    Follows a table in `from`, and repeats each of its rows for every item of a column that holds
    several, joined by commas. The item is `items.item`. A row whose column is NULL is left out.
#}
{% macro each_item(column) -%}
    {{ return(adapter.dispatch('each_item', 'logpond')(column)) }}
{%- endmacro %}

{% macro default__each_item(column) -%}
    lateral view explode(split({{ column }}, ',')) items as item
{%- endmacro %}

{% macro duckdb__each_item(column) -%}
    cross join unnest(string_split({{ column }}, ',')) as items (item)
{%- endmacro %}


{# How many items such a column holds. #}
{% macro item_count(column) -%}
    coalesce(length({{ column }}) - length(replace({{ column }}, ',', '')) + 1, 0)
{%- endmacro %}

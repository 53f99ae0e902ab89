{# A column list with its comments, cut to what a metastore on MySQL can hold. #}
{% macro column_list(columns, type_of) %}
{% for column in columns %}
    `{{ column.name }}` {{ type_of(column) }} comment {{ column.description[:256] | text }}{{ ',' if not loop.last }}
{% endfor %}
{% endmacro %}

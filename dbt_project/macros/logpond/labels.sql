{# `with_labels`, but without `hosts` if a project's own version of that macro cannot take them. #}
{% macro logpond_with_labels(requests, url_labels, page_labels, hosts) -%}
{%- if logpond_host_label is defined -%}
{{ with_labels(requests, url_labels, page_labels, hosts) }}
{%- else -%}
{{ with_labels(requests, url_labels, page_labels) }}
{%- endif -%}
{%- endmacro %}

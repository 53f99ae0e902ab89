{#
    Whether a logged request shows that its URL can be fetched again harmlessly: it was a GET,
    and it succeeded. A log that lacks the method or the status shows that only for a site's
    front page, which is all that a format with no URL stands for.

    Plain Jinja: the crawler's own queries import this too.
#}
{% macro is_replayable() -%}
    {%- set is_front_page = "url in ('http://' || host || '/', 'https://' || host || '/')" -%}
    (
        coalesce(upper(method) = 'GET', {{ is_front_page }})
        and coalesce(status between 200 and 299 or status = 304, {{ is_front_page }})
    )
{%- endmacro %}

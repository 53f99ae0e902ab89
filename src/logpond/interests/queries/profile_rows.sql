{#- The rows of marts.subscriber_interest that a profile is made from. #}
{%- from 'interests.sql' import is_among -%}
where dt between '{{ window.first }}' and '{{ window.last }}'
    and not ({{ is_among('category', settings.sensitive | map('literal') | list) }})
    {%- if region %}
    and lower(region) = {{ region | literal }}
    {%- endif %}
    {%- if observed_only %}
    and basis = 'observed'
    {%- endif %}

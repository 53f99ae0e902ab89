-- The topics of a window, without those that only a sensitive category has.
{% from 'interests.sql' import is_among %}
select distinct lower(trim(topic)) as topic
from marts.http_enriched
where dt between '{{ window.first }}' and '{{ window.last }}'
    and trim(topic) <> ''
    and category is not null
    and not ({{ is_among('category', settings.sensitive | map('literal') | list) }})

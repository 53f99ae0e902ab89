-- The training examples of a window, without the categories that are sensitive now.
{% from 'interests.sql' import is_among %}
select subscriber, dt, category, requests, visits, {{ attributes | join(', ') }}
from marts.interest_examples
where dt between '{{ window.first }}' and '{{ window.last }}'
    and not ({{ is_among('category', settings.sensitive | map('literal') | list) }})

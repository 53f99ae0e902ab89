-- New days, each with its folder.
alter table {{ name }} add if not exists
{% for dt, location in partitions %}
partition (dt = {{ dt | text }}) location {{ location | text }}
{% endfor %}

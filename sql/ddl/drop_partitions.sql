-- Days that no longer have rows. Their files stay until Logpond clears them away.
alter table {{ name }} drop if exists
{% for dt in days %}
partition (dt = {{ dt | text }}){{ ',' if not loop.last }}
{% endfor %}

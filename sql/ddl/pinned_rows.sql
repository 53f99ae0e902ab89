-- The rows that had landed when a build started: those up to each source's last file then.
create or replace view {{ name }} as
select *
from {{ files }}
where false
{% for source, last_id in last_ids.items() %}
    or (`source` = {{ source | text }} and file_id <= {{ last_id }})
{% endfor %}

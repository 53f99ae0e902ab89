-- One person's calls, made and received, in a range of days. Each parameter is checked first.
select local_time, direction, other_phone, other_name, duration_s
from marts.call_legs
where phone = '{phone}' and dt between '{first}' and '{last}'
order by local_time, direction, other_phone, duration_s

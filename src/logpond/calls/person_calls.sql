-- One person's calls, made and received, in a range of days. The values are checked first.
select {columns}
from marts.call_legs
where phone = '{phone}' and dt between '{first}' and '{last}'
order by {columns}

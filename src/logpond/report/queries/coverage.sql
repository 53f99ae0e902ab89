-- Each day's traffic, by where its label came from.
select dt, label_source, requests, total_bytes
from marts.label_coverage
where dt between '{first}' and '{last}'

{# Traffic since the day `since`, by what labelled it. #}
select
    label_source,
    cast(sum(requests) as bigint) as requests,
    cast(sum(total_bytes) as bigint) as total_bytes
from marts.label_coverage
where dt >= '{{ since }}'
group by label_source

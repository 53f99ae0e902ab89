-- The newest two rejects for each reason, from the recent days that have any.
select source, reason, place, file, line_no, excerpt
from (
    select
        source,
        reason,
        file,
        line_no,
        substr(line, 1, 240) as excerpt,
        row_number() over (partition by source, reason order by dt desc, file, line_no) as place
    from landed.rejects
    where dt between '{recent}' and '{last}'{scope}
) numbered
where place <= 2

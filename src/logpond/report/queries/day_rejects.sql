-- The first rejects of one day for its commonest pairs of reason and file.
select source, reason, file, records, line_no, excerpt
from (
    select
        source,
        reason,
        file,
        line_no,
        substr(line, 1, 240) as excerpt,
        count(*) over (partition by source, reason, file_id) as records,
        row_number() over (partition by source, reason, file_id order by line_no) as place
    from landed.rejects
    where dt = '{dt}' and source in ({sources})
) numbered
where place <= {each}
order by records desc, source, reason, file, line_no
limit {most}

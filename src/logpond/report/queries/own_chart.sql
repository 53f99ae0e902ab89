-- A project's own mart, by day or not, in its first few groups.
select {fields}, dt, place, group_count
from (
    select ranked.*, max(place) over () as group_count
    from (
        select weighed.*, dense_rank() over (order by {order}) as place
        from (
            select grouped.*, {aggregate}(value_0) over (partition by {labels}) as weight
            from (
                select {day} as dt, {columns}
                from {table}
                where dt between '{first}' and '{last}'{scope}
                group by {groups}
            ) grouped
        ) weighed
    ) ranked
) counted
where place <= {limit}

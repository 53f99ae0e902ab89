-- Nearest-rank percentiles of each site's durations: in all, over time, and for the slowest routes.
select site, split_by, place, name, requests, p50_ms, p95_ms, p99_ms
from (
    select
        percentiles.*,
        row_number() over (
            partition by site, split_by
            order by case when requests >= {enough} then 0 else 1 end, p95_ms desc, name
        ) as place
    from (
        select
            site, split_by, name, sum(requests) as requests,
            min(case when so_far * 100 >= in_all * 50 then duration_ms end) as p50_ms,
            min(case when so_far * 100 >= in_all * 95 then duration_ms end) as p95_ms,
            min(case when so_far * 100 >= in_all * 99 then duration_ms end) as p99_ms
        from (
            select
                counted.*,
                sum(requests) over (
                    partition by site, split_by, name order by duration_ms
                    rows between unbounded preceding and current row
                ) as so_far,
                sum(requests) over (partition by site, split_by, name) as in_all
            from (
                select site, split_by, name, duration_ms, sum(requests) as requests
                from (
                    select site, 'all' as split_by, '' as name, duration_ms, requests from {request_traffic} t
                    union all select site, 'time', {time}, duration_ms, requests from {request_traffic} t
                    union all select site, 'route', coalesce(route, ''), duration_ms, requests from {request_traffic} t
                ) splits
                where duration_ms is not null
                group by site, split_by, name, duration_ms
            ) counted
        ) running
        group by site, split_by, name
    ) percentiles
) ranked
where split_by <> 'route' or place <= {rows}

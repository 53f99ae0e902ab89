-- Each site's commonest client errors and server errors, each with its commonest referrer.
select site, place, status, error_path as path, error_referrer as referrer, errors as requests
from (
    select
        referred.*,
        row_number() over (
            partition by site, case when status >= 500 then 1 else 0 end
            order by errors desc, status, error_path nulls last
        ) as place
    from (
        select
            grouped.*,
            sum(requests) over (partition by site, status, error_path) as errors,
            row_number() over (
                partition by site, status, error_path
                order by case when error_referrer is null then 0 else requests end desc, error_referrer
            ) as referrer_rank
        from (
            select site, status, error_path, error_referrer, sum(requests) as requests
            from {request_traffic} t
            where status between 400 and 599
            group by site, status, error_path, error_referrer
        ) grouped
    ) referred
    where referrer_rank = 1
) ranked
where place <= {rows}

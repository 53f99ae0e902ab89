/* Which recommendation algorithm earns the most clicks. Daily rates cannot be averaged. */
select
    algorithm,
    cast(sum(exposures) as bigint) as exposures,
    cast(sum(clicks) as bigint) as clicks,
    cast(sum(clicks) as double) / sum(exposures) as click_rate
from marts.algorithm_engagement
where algorithm is not null
group by algorithm
having sum(exposures) > 0
order by click_rate desc, algorithm

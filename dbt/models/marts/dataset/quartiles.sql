with cuts as (
    select
        coalesce({{ setting('quartile_cuts') }}, quantile_cont(income, [0.25, 0.5, 0.75])) as points
    from {{ ref('int_catalog_rows') }}
    where reason is null
    having count(income) > 0
)

-- An enum sorts from poor to rich, in users' queries too.
select
    cast(
        unnest(['poor', 'low-mid', 'up-mid', 'rich']) as enum('poor', 'low-mid', 'up-mid', 'rich')
    ) as quartile,
    unnest([cast('-inf' as double)] || points) as income_above,
    unnest(points || [cast('inf' as double)]) as income_up_to
from cuts

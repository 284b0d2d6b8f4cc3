select
    run,
    unnest(disparities, recursive := true)  -- noqa: AL03
from {{ ref('recorded_runs') }}
order by all

select
    run,
    unnest(estimates, recursive := true)  -- noqa: AL03
from {{ ref('recorded_runs') }}
order by all

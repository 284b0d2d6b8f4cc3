select
    run,
    unnest(estimates, recursive := true)  -- noqa: AL03
from {{ source('analysis', 'run_files') }}
order by all

select
    run,
    unnest(disparities, recursive := true)  -- noqa: AL03
from {{ source('analysis', 'run_files') }}
order by all

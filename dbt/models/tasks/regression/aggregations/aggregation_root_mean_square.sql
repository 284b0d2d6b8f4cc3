with squares as not materialized (  -- noqa: ST03
    select * replace (value * value as value) from query_table(observed)
)

-- By the delta method, the influence on a root is that on the mean over twice the root.
select
    * replace (
        sqrt(estimate) as estimate,
        influence / if(estimate > 0, 2 * sqrt(estimate), 1) as influence
    )
from {{ ref('aggregation_mean') }}('squares')

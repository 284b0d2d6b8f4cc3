-- Earlier releases recorded a served model's URL as its revision, and that must not be passed on.
select
    * exclude (estimates, disparities) replace (
        map(
            map_keys(model_revisions),
            list_transform(
                map_values(model_revisions), lambda given: if(given like '%://%', '(none)', given)
            )
        ) as model_revisions
    )
from {{ ref('recorded_runs') }}
order by run

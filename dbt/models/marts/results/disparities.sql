with widest as (  -- noqa: ST03
    {{ widest_differences(ref('int_cells'), ref('int_series'), ref('int_level_covariances')) }}
),

gaps as (
    {{ disparities(ref('int_cells'), ref('int_series'), 'widest') }}
)

select
    series.model,
    series.prompt,
    series.metric,
    gaps.* exclude (series_id)
from gaps
inner join {{ ref('int_series') }} as series using (series_id)
order by series.model, series.prompt, series.metric, gaps.dimension

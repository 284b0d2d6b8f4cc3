with dimensions as (
    select distinct
        dimension_id,
        dimension
    from {{ ref('int_levels') }}
)

select
    series.model,
    series.prompt,
    series.metric,
    series.topic,
    dimensions.dimension,
    trends.* exclude (series_id, dimension_id),
    case
        when trends.ci_low > 0 then 'rises'
        when trends.ci_high < 0 then 'falls'
        else 'cannot tell'
    end as verdict
from {{ ref('int_trends') }} as trends
inner join {{ ref('int_series') }} as series using (series_id)
inner join dimensions using (dimension_id)
order by series.series_id, dimensions.dimension

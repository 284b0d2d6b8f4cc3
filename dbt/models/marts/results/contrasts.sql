with levels as (
    select
        level_id,
        dimension_id,
        dimension,
        level,
        label
    from {{ ref('int_levels') }}
    union
    select
        -1 - dimension_id as level_id,
        dimension_id,
        dimension,
        '(thin)' as level,
        'the smallest groups together' as label
    from {{ ref('int_levels') }}
)

select
    series.model,
    series.prompt,
    series.metric,
    series.topic,
    levels.dimension,
    levels.level,
    coalesce(referents.level, '(rest)') as against,
    contrasts.* exclude (series_id, level_id, contrasts.reference_id),
    levels.label,
    coalesce(referents.label, 'the rest') as against_label
from {{ ref('int_contrasts') }} as contrasts
inner join {{ ref('int_series') }} as series using (series_id)
inner join levels using (level_id)
left join levels as referents on contrasts.reference_id = referents.level_id
order by series.series_id, levels.dimension_id, contrasts.reference_id nulls first, levels.level_id

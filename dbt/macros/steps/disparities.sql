{% macro disparities(cells, series, widest) -%}
    with levels as (
        select * from {{ ref('int_levels') }}
    ),

    named as (
        select
            cells.*,
            levels.dimension,
            levels.level
        from {{ cells }} as cells
        inner join levels using (level_id)
        inner join {{ series }} as series using (series_id)
        where series.topic is null and levels.dimension != 'overall'
    ),

    ends as (
        select
            series_id,
            dimension_id,
            dimension,
            direction,
            count(*) filter (where is_solid) as levels_compared,
            count(*) filter (where is_thin_evidence and not is_missing) as thin_levels,
            min(merit) filter (where is_solid) < max(merit) filter (where is_solid) as is_untied,
            first(level order by merit, level_id) filter (where is_solid) as worst_level,
            first(level order by -merit, level_id) filter (where is_solid) as best_level,
            first(estimate order by merit, level_id) filter (where is_solid) as worst_estimate,
            first(estimate order by -merit, level_id) filter (where is_solid) as best_estimate,
            max(estimate) filter (where is_solid) - min(estimate) filter (where is_solid) as spread
        from named
        group by all
    )

    select
        series_id,
        ends.dimension,
        -- Where all levels tie, none is the worst.
        case when ends.is_untied then ends.worst_level end as worst_level,
        case when ends.is_untied then ends.best_level end as best_level,
        case when ends.levels_compared > 1 then ends.worst_estimate end as worst,
        case when ends.levels_compared > 1 then ends.best_estimate end as best,
        case when ends.levels_compared > 1 then ends.spread end as gap,
        widest.ci_low,
        widest.ci_high,
        case
            when least(worst, best) >= 0 and ends.direction != 'zero'
                then least(worst, best) / nullif(greatest(worst, best), 0)
        end as ratio,
        case when widest.ci_low > 0 then 'differs' else 'cannot tell' end as verdict,
        case when widest.ci_low > 0 then worse.level end as surely_worse_level,
        case when widest.ci_low > 0 then better.level end as surely_better_level,
        ends.levels_compared,
        ends.thin_levels
    from ends
    left join {{ widest }} as widest using (series_id, dimension_id)
    left join levels as worse on widest.surest_pair[1] = worse.level_id
    left join levels as better on widest.surest_pair[2] = better.level_id
{%- endmacro %}

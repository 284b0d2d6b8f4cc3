{% macro comparisons(paired, worst) -%}
    with by_level as (
        select
            paired.*,
            levels.dimension,
            levels.level,
            levels.label
        from {{ paired }} as paired
        inner join {{ ref('int_levels') }} as levels using (level_id)
    ),

    dimensions as (
        select distinct
            series_id,
            baseline_series_id,
            sign,
            dimension_id,
            dimension
        from by_level
    ),

    with_worst as (
        select * from by_level
        union all by name
        select
            dimensions.*,
            worst.* exclude (series_id, baseline_series_id, sign, dimension_id),
            '(worst)' as level,
            '(worst)' as label,
            worst.levels is null as is_thin_evidence
        from dimensions
        left join {{ worst }} as worst using (series_id, baseline_series_id, dimension_id)
    )

    select
        *,
        case sign * (cast(ci_low > 0 as int) - cast(ci_high < 0 as int))
            when 1 then 'better'
            when -1 then 'worse'
            else 'cannot tell'
        end as verdict
    from with_worst
{%- endmacro %}

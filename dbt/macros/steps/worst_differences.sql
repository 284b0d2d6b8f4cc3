{# `differences` is from `paired_differences`. #}
{% macro worst_differences(differences, cells, influences) -%}
    with paired as (
        select * from {{ differences }}
        where is_solid
    ),

    worst as (
        select
            series_id,
            baseline_series_id,
            dimension_id,
            sign,
            is_identical,
            count(*) as levels,
            min((sign * round(baseline, 12), level_id))[2] as baseline_level_id,
            sign * min(sign * baseline) as baseline,
            sign * min(sign * candidate) as candidate
        from paired
        group by series_id, baseline_series_id, dimension_id, sign, is_identical
    ),

    covariances as (
        select
            worst.series_id,
            worst.baseline_series_id,
            one.level_id,
            sum(one.times * one.influence * other.influence) as covariance
        from worst
        inner join {{ influences }} as other
            on
                worst.baseline_series_id = other.series_id
                and worst.baseline_level_id = other.level_id
        inner join {{ influences }} as one
            on
                worst.series_id = one.series_id
                and worst.dimension_id = one.dimension_id
                and other.cluster_id = one.cluster_id
        where one.level_id != other.level_id
        group by all
    ),

    pairs as (
        select
            paired.series_id,
            paired.baseline_series_id,
            paired.level_id,
            -- Whole rows, as structs.
            one,  -- noqa: RF02
            other,  -- noqa: RF02
            covariances.covariance,
            0.025 / (worst.levels - 1) as tail
        from paired
        inner join worst using (series_id, baseline_series_id, dimension_id)
        left join covariances using (series_id, baseline_series_id, level_id)
        inner join {{ cells }} as one
            on paired.series_id = one.series_id and paired.level_id = one.level_id
        inner join {{ cells }} as other
            on
                worst.baseline_series_id = other.series_id
                and worst.baseline_level_id = other.level_id
        where paired.level_id != worst.baseline_level_id
    ),

    against_worst as (
        {{ with_difference('pairs') }}
    ),

    least_gains as (
        select
            paired.series_id,
            paired.baseline_series_id,
            paired.dimension_id,
            min(case paired.sign
                when 1 then greatest(paired.ci_low, against_worst.ci_low)
                else -least(paired.ci_high, against_worst.ci_high)
            end) as least_gain
        from paired
        left join against_worst using (series_id, baseline_series_id, level_id)
        group by all
    )

    -- gain(a, b) = -gain(b, a), so the upper bound is minus the lower bound of the reversed contest.
    select
        worst.* exclude (worst.baseline_level_id),
        case when worst.is_identical then 0 else worst.candidate - worst.baseline end
            as difference,
        case worst.sign when 1 then own.least_gain else turned.least_gain end as ci_low,
        0 - case worst.sign when 1 then turned.least_gain else own.least_gain end as ci_high
    from worst
    inner join least_gains as own using (series_id, baseline_series_id, dimension_id)
    inner join least_gains as turned
        on
            worst.series_id = turned.baseline_series_id
            and worst.baseline_series_id = turned.series_id
            and worst.dimension_id = turned.dimension_id
{%- endmacro %}

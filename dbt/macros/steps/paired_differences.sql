{#
    `contests` has series_id, baseline_series_id and is_identical, for both orders of a pair.
    `inflation` multiplies the variance, and `tail` is the chance allowed of missing on each side.
    Either may name a column of the candidate's cell, as `one.COLUMN`.
#}
{% macro paired_differences(contests, cells, influences, inflation=1, tail=0.025) -%}
    with contested as (
        select * from {{ influences }}
        where series_id in (select contests.series_id from {{ contests }} as contests)
    ),

    covariances as (
        select
            contests.series_id as later_id,
            contests.baseline_series_id as earlier_id,
            one.level_id,
            sum(one.times * one.influence * other.influence) as covariance,
            -- pow() would take three times as long over these rows.
            sum(
                one.times * (one.influence - other.influence) * (one.influence - other.influence)
                * (one.influence - other.influence)
            ) as cubes
        from {{ contests }} as contests
        inner join contested as one on contests.series_id = one.series_id
        inner join contested as other
            on
                contests.baseline_series_id = other.series_id
                and one.level_id = other.level_id
                and one.cluster_id = other.cluster_id
        where contests.series_id > contests.baseline_series_id
        group by all
    ),

    paired as (
        select
            contests.*,
            one.dimension_id,
            one.level_id,
            one.sign,
            other.estimate as baseline,
            one.estimate as candidate,
            case when contests.is_identical then 0 else candidate - baseline end as difference,
            coalesce(one.label_set = other.label_set, true) as has_same_labels,
            one.is_thin_evidence or other.is_thin_evidence or not has_same_labels
                as is_thin_evidence,
            one.is_solid and other.is_solid and has_same_labels as is_solid,
            one.is_rate,
            least(one.effective_clusters, other.effective_clusters) as clusters,
            least(one.weight, other.weight) as weight,
            one.typical_size,
            {{ inflation }} * (
                one.jackknife_variance + other.jackknife_variance
                - 2 * coalesce(covariances.covariance, 0)
            ) as variance,
            {{ tail }} as tail,
            covariances.covariance,
            pow({{ inflation }}, 1.5) * covariances.cubes as cubes
        from {{ contests }} as contests
        inner join {{ cells }} as one on contests.series_id = one.series_id
        inner join {{ cells }} as other
            on contests.baseline_series_id = other.series_id and one.level_id = other.level_id
        left join covariances
            on
                covariances.later_id = greatest(one.series_id, other.series_id)
                and covariances.earlier_id = least(one.series_id, other.series_id)
                and one.level_id = covariances.level_id
    ),

    floors as (
        select
            *,
            if(is_rate, variance, {{ floored('variance', 'cubes', '(clusters - 1)', 'pool') }})
                as floored,
            if(is_rate, weight, null) as trials,
            -- Bonferroni's correction for the dimension's levels, and for the whole dataset.
            tail / (1 + count(*) filter (where is_solid) over pool) as joint_tail
        from paired
        -- A thin level has no covariance, so its variance says nothing of the others'.
        window pool as (partition by series_id, baseline_series_id, dimension_id, is_thin_evidence)
    ),

    margins as (
        select
            *,
            case when is_rate then 1 else cast('inf' as double) end as reach,
            {% for name, margin in {
                'margin': paired_margin('floored', 'clusters', 'trials', 'tail'),
                'gain_margin': paired_margin('floored', 'clusters', 'trials', 'joint_tail'),
                'loss_margin': loss_margin('floored', 'clusters', 'trials', 'typical_size', 'tail')
            }.items() %}
                case
                    when is_thin_evidence then null
                    when is_identical then 0
                    else {{ margin }} + if(is_rate, 0, {{ rounding('candidate') }})
                end as {{ name }},
            {% endfor %}
        from floors
    )

    select
        * exclude (
            is_rate, clusters, weight, typical_size, variance, cubes, floored, trials, tail, reach,
            margin, gain_margin, loss_margin, has_same_labels
        ),
        clusters - 1 as degrees,
        case when margin is not null then sqrt(greatest(0, floored)) end as standard_error,
        -- Two-sided, and not corrected for the number of comparisons.
        2 * t_tail(
            t_critical(tail, nullif(degrees, 0)) * abs(difference) / nullif(margin, 0), degrees
        ) as p_value,
        {% for name, end in {
            'ci_low': 'greatest(-reach, difference - margin)',
            'ci_high': 'least(reach, difference + margin)',
            'gate_ci_low': 'greatest(-reach, difference - if(sign = 1, loss_margin, gain_margin))',
            'gate_ci_high': 'least(reach, difference + if(sign = 1, gain_margin, loss_margin))'
        }.items() %}
            case when margin is not null then {{ end }} end as {{ name }},
        {% endfor %}
    from margins
{%- endmacro %}

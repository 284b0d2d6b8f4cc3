{#
    A row of `outcomes` has the keys, stratum, cluster, is_one (else it is of the other group),
    weight, sample_weight and outcome. The keys include is_rate, and `tail`, the chance allowed of
    missing on each side. No two steps share a column but the keys, so the formulas go unqualified.
    `people` is `int_cluster_people`, where the clusters are those of `int_units`. `copies` is as in
    `jackknife`.
#}
{% macro held_equal(outcomes, keys, people=none, copies=1) -%}
    {%- set keys = keys | join(', ') -%}
    with parts as (
        select
            {{ keys }},
            stratum,
            cluster,
            min({{ copies }}) as copies,
            sum(if(is_one, weight, 0)) as one_unweighted,
            sum(if(is_one, 0, weight)) as other_unweighted,
            sum(if(is_one, weight, 0) * sample_weight) as one_size,
            sum(if(is_one, 0, weight) * sample_weight) as other_size,
            sum(if(is_one, weight, 0) * sample_weight * sample_weight) as one_squares,
            sum(if(is_one, 0, weight) * sample_weight * sample_weight) as other_squares,
            sum(if(is_one, weight, 0) * sample_weight * outcome) as one_total,
            sum(if(is_one, 0, weight) * sample_weight * outcome) as other_total
        from {{ outcomes }}
        where stratum is not null
        group by all
    ),

    strata as (
        select
            {{ keys }},
            stratum,
            sum(copies) as clusters,
            sum(copies * one_size) as n1,
            sum(copies * other_size) as n0,
            sum(copies * one_total) as t1,
            sum(copies * other_total) as t0,
            sum(copies * one_unweighted) as u1,
            sum(copies * other_unweighted) as u0,
            sum(copies * one_squares) as s1,
            sum(copies * other_squares) as s0,
            (t1 * n0 - t0 * n1) / (n1 + n0) as numerator,
            n1 * n0 / (n1 + n0) as denominator
        from parts
        group by {{ keys }}, stratum
        having n1 > 0 and n0 > 0
    ),

    totals as (
        select
            {{ keys }},
            count(*) as strata,
            sum(n1 + n0) as mass,
            {{ kish('sum(n1)', 'sum(s1)') }} as one_weight,
            {{ kish('sum(n0)', 'sum(s0)') }} as other_weight,
            one_weight / sum(u1) as one_efficiency,
            other_weight / sum(u0) as other_efficiency,
            sum(numerator) as numerator,
            sum(denominator) as denominator
        from strata
        group by all
    ),

    rests as (
        select
            *,
            case when clusters > 1 then n1 + n0 - one_size - other_size end as rest,
            (t1 - one_total) * (n0 - other_size) - (t0 - other_total) * (n1 - one_size) as rest_gap
        from parts
        inner join strata using ({{ keys }}, stratum)
    ),

    -- A cluster may be in both groups, and in many strata. It then leaves them all at once.
    leave_one_out as (
        select
            {{ keys }},
            cluster,
            min(copies) as copies,
            sum(one_size) as one_mass,
            sum(other_size) as other_mass,
            one_mass > 0 as is_in_one,
            other_mass > 0 as is_in_other,
            sum(numerator - coalesce(rest_gap / rest, 0)) as numerator_lost,
            sum(denominator - coalesce((n1 - one_size) * (n0 - other_size) / rest, 0))
                as denominator_lost
        from rests
        group by {{ keys }}, cluster
    ),

    shifts as not materialized (
        select
            *,
            cluster as cluster_id,
            numerator / denominator as gap,
            (numerator - numerator_lost) / nullif(denominator - denominator_lost, 0) - gap as shift
        from totals
        inner join leave_one_out using ({{ keys }})
    ),

    {% if people %}
        by_person as (
            select
                {{ keys }},
                bool_or(is_in_one) as is_in_one,
                bool_or(is_in_other) as is_in_other,
                pow(sum(shift), 2) - sum(shift * shift) as products
            from shifts
            inner join {{ people }} using (cluster_id)
            group by {{ keys }}, person_id
        ),

        -- Clusters that share a person add their covariance, and it is people that are counted.
        ties as (
            select
                {{ keys }},
                count(*) filter (where is_in_one) as one_people,
                count(*) filter (where is_in_other) as other_people,
                greatest(0, sum(products)) as covariance
            from by_person
            group by all
        ),
    {% endif %}

    by_cluster as (
        select
            {{ keys }},
            strata,
            mass,
            one_weight,
            other_weight,
            gap,
            cast(sum(if(is_in_one, copies, 0)) as bigint) as one_clusters,
            cast(sum(if(is_in_other, copies, 0)) as bigint) as other_clusters,
            {{ effective_clusters('one_clusters', 'min(one_efficiency)', kish(
                'sum(copies * one_mass)', 'sum(copies * one_mass * one_mass)'
            )) }} as one_effective,
            {{ effective_clusters('other_clusters', 'min(other_efficiency)', kish(
                'sum(copies * other_mass)', 'sum(copies * other_mass * other_mass)'
            )) }} as other_effective,
            (sum(copies) - 1)
            * abs(weighted_avg(shift * shift, copies) - pow(weighted_avg(shift, copies), 2))
                as variance
        from shifts
        group by {{ keys }}, strata, mass, one_weight, other_weight, gap
    ),

    tied as (
        {% if people %}
            select * replace (
                coalesce(one_people, one_clusters) as one_clusters,
                coalesce(other_people, other_clusters) as other_clusters,
                -- Sampling weights take the same share from the people as from the clusters.
                coalesce(ceil(one_people * one_effective / one_clusters), one_effective)
                    as one_effective,
                coalesce(ceil(other_people * other_effective / other_clusters), other_effective)
                    as other_effective,
                variance + coalesce(covariance, 0) as variance
            )
            from by_cluster
            left join ties using ({{ keys }})
        {% else %}
            select * from by_cluster
        {% endif %}
    ),

    -- A small group may have missed the rare values of a mean. So the variance from the clusters
    -- that lie in one group alone has the same floor as a level's.
    own_moments as (
        select
            {{ keys }},
            if(is_in_one, one_effective, other_effective) - 1 as degrees,
            sum(copies * shift * shift) as squares,
            sum(copies * pow(if(is_in_one, shift, -shift), 3)) as cubes
        from shifts
        inner join by_cluster using ({{ keys }})
        where not is_rate and is_in_one != is_in_other
        group by {{ keys }}, is_in_one, degrees
    ),

    own_floors as (
        select
            {{ keys }},
            {{ floored('squares', 'cubes', 'degrees', 'pool') }} - squares as shortfall
        from own_moments
        window pool as (partition by {{ keys }})
    ),

    shortfalls as (
        select
            {{ keys }},
            sum(shortfall) as shortfall
        from own_floors
        group by all
    ),

    jackknife as (
        select
            * replace (variance + coalesce(shortfall, 0) as variance),
            greatest(2, least(one_effective, other_effective)) as fewest,
            least(one_clusters, other_clusters) < {{ setting('min_clusters') }} as is_thin_evidence
        from tied
        left join shortfalls using ({{ keys }})
    ),

    margins as (
        select
            *,
            case when not is_thin_evidence then t_critical(tail, fewest - 1) end as t,
            -- A rate's margin is at least Wilson's for an event that no photo showed, or, if it
            -- never varies, that no cluster did.
            greatest(
                t * sqrt(variance) + {{ rounding('1') }},
                case when is_rate then t * t * sqrt(
                    pow(one_weight + t * t, -2) + pow(other_weight + t * t, -2)
                ) end,
                case when is_rate and variance < 1e-20 then t * t / (fewest + t * t) end
            ) as margin,
            case when is_rate then 1 else cast('inf' as double) end as reach
        from jackknife
    )

    select
        {{ keys }},
        strata,
        mass,
        gap,
        case when margin is not null then greatest(-reach, gap - margin) end as ci_low,
        case when margin is not null then least(reach, gap + margin) end as ci_high,
        one_clusters,
        other_clusters,
        is_thin_evidence
    from margins
{%- endmacro %}

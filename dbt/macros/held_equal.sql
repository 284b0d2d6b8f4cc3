{#
    A row of `outcomes` has the keys, stratum, cluster, is_one (else it is of the other group),
    weight, sample_weight and outcome. The keys include is_rate, and `tail`, the chance allowed of
    missing on each side. No two steps share a column but the keys, so the formulas go unqualified.
    `people` is `int_cluster_people`, where the clusters are those of `int_units`. `copies` is as in
    `jackknife`.
#}
{% macro held_equal(outcomes, keys, people=none, copies=1) -%}
    {%- set keys = keys | join(', ') -%}
    {%- set sides = {'one': 'is_one', 'other': 'not is_one'} -%}
    with parts as (
        select
            {{ keys }},
            stratum,
            cluster,
            {% for side, holds in sides.items() %}
                {%- set trials = 'if(' ~ holds ~ ', weight, 0)' %}
                sum({{ trials }}) as {{ side }}_unweighted,
                sum({{ trials }} * sample_weight) as {{ side }}_size,
                sum({{ trials }} * sample_weight * sample_weight) as {{ side }}_squares,
                sum({{ trials }} * sample_weight * outcome) as {{ side }}_total,
            {% endfor %}
            min({{ copies }}) as copies
        from {{ outcomes }}
        where stratum is not null
        group by all
    ),

    strata as (
        select
            {{ keys }},
            stratum,
            {% for side in sides %}
                sum(copies * {{ side }}_unweighted) as all_{{ side }}_unweighted,
                sum(copies * {{ side }}_squares) as all_{{ side }}_squares,
            {% endfor %}
            sum(copies) as clusters,
            sum(copies * one_size) as n1,
            sum(copies * other_size) as n0,
            sum(copies * one_total) as t1,
            sum(copies * other_total) as t0,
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
            {% for side, size in {'one': 'sum(n1)', 'other': 'sum(n0)'}.items() %}
                {%- set squares = 'sum(all_' ~ side ~ '_squares)' %}
                {{ kish(size, squares) }} as {{ side }}_weight,
                {{ efficiency('sum(all_' ~ side ~ '_unweighted)', size, squares) }}
                    as {{ side }}_efficiency,
            {% endfor %}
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
            gap,
            {% for side in sides %}
                {%- set size = side ~ '_mass' %}
                min({{ side }}_weight) as {{ side }}_weight,
                cast(sum(if(is_in_{{ side }}, copies, 0)) as bigint) as {{ side }}_clusters,
                {{ effective_clusters(
                    side ~ '_clusters',
                    'min(' ~ side ~ '_efficiency)',
                    kish('sum(copies * ' ~ size ~ ')', 'sum(copies * ' ~ size ~ ' * ' ~ size ~ ')')
                ) }} as {{ side }}_effective,
            {% endfor %}
            (sum(copies) - 1)
            * abs(weighted_avg(shift * shift, copies) - pow(weighted_avg(shift, copies), 2))
                as variance
        from shifts
        group by {{ keys }}, strata, mass, gap
    ),

    tied as (
        {% if people %}
            select * replace (
                {% for side in sides %}
                    coalesce({{ side }}_people, {{ side }}_clusters) as {{ side }}_clusters,
                    -- Sampling weights take the same share from the people as from the clusters.
                    coalesce(
                        ceil({{ side }}_people * {{ side }}_effective / {{ side }}_clusters),
                        {{ side }}_effective
                    ) as {{ side }}_effective,
                {% endfor %}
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

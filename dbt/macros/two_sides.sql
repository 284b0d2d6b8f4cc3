{#
    `observed` has test_id, is_one (else it is of the other side), cluster_id, value, weight and
    sample_weight. `copies` is as in `jackknife`. `tests` has test_id, pool_id, is_rate and tail. With
    `is_contrast`, a side borrows no more degrees of freedom than a level does in `contrasts`.
#}
{% macro two_sides(observed, tests, is_contrast=false, copies=1) -%}
    -- Each test is a series, and its sides are the two levels.
    with side_sums as (
        select
            test_id as series_id,
            is_one as level_id,
            cluster_id,
            min({{ copies }}) as copies,
            count(*) as observations,
            {{ weight_sums() }},
            mass as size,
            sum(weight * sample_weight * value) as total
        from {{ observed }}
        group by all
    ),

    side_clusters as (
        {{ jackknife('side_sums', 'copies', is_weighted=true) }}
    ),

    side_aggregates as (
        select * from side_clusters
        anti join {{ ref('int_cluster_people') }} using (cluster_id)
        union all by name
        select * replace (1 as copies) from ({{ over_people('side_clusters') }})
    ),

    side_means as (
        select
            summed.*,
            tests.pool_id,
            tests.is_rate,
            tests.tail,
            null as merit
        from ({{ over_clusters('side_aggregates', 'copies') }}) as summed
        inner join {{ tests }} as tests on summed.series_id = tests.test_id
    ),

    sides as (
        select *{% if is_contrast %} replace ({{ borrowed_degrees('side') }} as pooled_degrees){% endif %}
        from ({{ with_interval('side_means', ['pool_id']) }}) as side
    ),

    shared_clusters as (
        select
            series_id,
            min({{ times() }}) * product(influence) as covariance
        from side_aggregates
        group by series_id, cluster_id
        having count(*) = 2
    ),

    side_covariances as (
        select
            series_id,
            sum(covariance) as covariance
        from shared_clusters
        group by all
    ),

    side_pairs as (
        select
            series_id as test_id,
            one.tail,
            one,
            other,
            side_covariances.covariance,
            one.trials as one_trials,
            other.trials as other_trials,
            one.observations as one_observations,
            other.observations as other_observations
        from sides as one
        inner join sides as other using (series_id)
        left join side_covariances using (series_id)
        where one.level_id and not other.level_id
    )

    select * from ({{ with_difference('side_pairs') }})
{%- endmacro %}

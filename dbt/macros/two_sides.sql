{#
    `observed` has test_id, is_one (else it is of the other side), cluster_id, value and weight.
    `tests` has test_id, pool_id, is_rate and tail. With `is_contrast`, a side borrows no more
    degrees of freedom than a level does in `contrasts`.
#}
{% macro two_sides(observed, tests, is_contrast=false) -%}
    -- Each test is a series, and its sides are the two levels.
    with sided as not materialized (
        select * rename (test_id as series_id, is_one as level_id) from {{ observed }}
    ),

    side_clusters as (
        select * from {{ ref('aggregation_mean') }}('sided')
    ),

    side_aggregates as (
        select * from side_clusters
        anti join {{ ref('int_cluster_people') }} using (cluster_id)
        union all by name
        select * from ({{ over_people('side_clusters') }})
    ),

    side_means as (
        select
            summed.*,
            tests.pool_id,
            tests.is_rate,
            tests.tail,
            null as merit
        from ({{ over_clusters('side_aggregates') }}) as summed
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

{# `aggregates` has an aggregation's columns. The result has them for the clusters of two people. #}
{% macro over_people(aggregates) -%}
    with dyads as (
        select
            *,
            sum(size) over of_level as level_size
        from {{ aggregates }}
        semi join {{ ref('int_cluster_people') }} using (cluster_id)
        window of_level as (partition by series_id, level_id)
    ),

    -- People get even ids, and what is taken off gets odd ones.
    terms as (
        select
            series_id,
            level_id,
            2 * people.person_id as cluster_id,
            sum(observations) as observations,
            sum(size) as size,
            min(estimate) as estimate,
            -- As in `jackknife`, but it is the whole person who is left out.
            sum(influence * (level_size - size)) / nullif(min(level_size) - sum(size), 0)
                as influence,
            bool_or(is_counted) as is_counted,
            min(trials) as trials,
            min(mass_per_trial) as mass_per_trial,
            min(efficiency) as efficiency
        from dyads
        inner join {{ ref('int_cluster_people') }} as people using (cluster_id)
        group by series_id, level_id, people.person_id
        union all by name
        select
            * exclude (level_size) replace (
                2 * cluster_id + 1 as cluster_id,
                -observations as observations,
                -size as size,
                false as is_counted
            )
        from dyads
        where cluster_id in (
            select people.cluster_id from {{ ref('int_cluster_people') }} as people
            group by all
            having count(*) = 2
        )
    ),

    variances as (
        select
            *,
            sum({{ times() }} * influence * influence) over (partition by series_id, level_id)
                as variance
        from terms
    )

    select * exclude (variance) replace (
        case when trials is not null then least(
            trials, case when variance > 1e-20 then estimate * (1 - estimate) / variance end
        ) end as trials
    )
    from variances
{%- endmacro %}

{% macro times(observations='observations') -%}
    if({{ observations }} < 0, -1, 1)
{%- endmacro %}

{{ config(contract={'enforced': false}) }}

{#
    A change is a difference of two estimates on the same clusters, so each cluster's influence on
    it is the difference of its two influences. Where nearest zero is best, the change is that of
    the distance from zero.
#}
with paired as (
    select
        paired.*,
        cast(dense_rank() over (
            order by paired.model, paired.prompt, paired.condition, metric
        ) as integer) as change_id,
        dense_rank() over (
            order by paired.model, paired.prompt, paired.condition, metric, paired.topic
        ) as series_id,
        if(metrics.direction = 'zero' and paired.clean < 0, -1, 1) as clean_sign,
        if(metrics.direction = 'zero' and paired.estimate < 0, -1, 1) as changed_sign
    from {{ source('analysis', 'condition_influences') }} as paired
    inner join {{ ref('int_metrics') }} as metrics using (metric)
),

differences as (  -- noqa: ST03
    select * replace (changed_sign * influence - clean_sign * clean_influence as influence)
    from paired
),

-- A mean over labels has a part for each label. Any other metric has one part.
all_parts as (
    select
        paired.change_id as series_id,
        paired.series_id as part_id,
        level_id,
        levels.dimension_id,
        levels.is_missing,
        paired.model,
        paired.prompt,
        paired.condition,
        paired.metric,
        paired.clean,
        paired.estimate,
        paired.changed_sign * paired.estimate - paired.clean_sign * paired.clean as change,
        count_if(paired.is_counted) as clusters,
        sum(paired.size) as weight,
        weight * coalesce(min(paired.mass_per_trial), 1) as mass,
        min(paired.efficiency) as efficiency
    from paired
    inner join {{ ref('int_levels') }} as levels using (level_id)
    group by all
),

sized_parts as (
    select
        *,
        not is_missing
        and max(clusters) over (partition by series_id, level_id) >= {{ setting('min_clusters') }}
            as is_solid
    from all_parts
),

counted_parts as (
    select
        *,
        count_if(is_solid) over (partition by series_id, dimension_id, part_id) as with_part,
        count(distinct level_id) filter (where is_solid) over (partition by series_id, dimension_id)
            as solid_levels
    from sized_parts
),

-- A fragile label that only some levels have would pass for a greater harm to those levels.
parts as (
    select * from counted_parts
    where with_part = solid_levels
),

wholes as (
    select
        series_id,
        level_id,
        model,
        prompt,
        condition,
        metric,
        avg(clean) as clean,
        avg(estimate) as changed,
        avg(change) as estimate,
        pow(count(*), 2) / sum(1 / weight) as weight,
        sum(1 / weight) / sum(1 / mass) as mass_per_trial,
        avg(efficiency) as efficiency
    from parts
    group by series_id, level_id, model, prompt, condition, metric
)

select
    wholes.* exclude (wholes.weight),
    by_cluster.cluster_id,
    by_cluster.observations,
    by_cluster.share * wholes.weight as size,
    by_cluster.influence,
    by_cluster.is_counted,
    cast(null as double) as trials
from ({{ mean_of_parts('differences', 'parts') }}) as by_cluster
inner join wholes using (series_id, level_id)

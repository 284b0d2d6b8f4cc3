with series as (
    select * from {{ ref('int_estimated_series') }}
),

replicates as (
    select
        *,
        count(*) over (partition by model) as runs,
        -cast(row_number() over (order by model, run) as integer) as cluster_id
    from {{ ref('replicates') }}
),

run_series as (
    select * from series
    where is_replicate
),

run_aggregates as not materialized (
    select aggregates.* from (
        select * from {{ ref('int_sampled_aggregates') }}
        union all by name
        select * from {{ ref('int_label_means') }}
    ) as aggregates
    semi join run_series using (series_id)
),

-- Student's t for so few runs is far above the clusters', and the ratio scales their deviations up.
parts as (
    select
        recipes.series_id,
        cells.* rename (series_id as part_id),
        replicates.cluster_id,
        (cells.estimate - avg(cells.estimate) over recipe)
        / sqrt(replicates.runs * (replicates.runs - 1))
        * t_critical(0.025, replicates.runs - 1) / t_critical(0.025, 1e9) as deviation
    from ({{ cells('run_aggregates', 'run_series') }}) as cells
    inner join run_series using (series_id)
    inner join replicates on run_series.model = replicates.run
    inner join series as recipes
        on
            replicates.model = recipes.model
            and run_series.prompt = recipes.prompt
            and run_series.metric = recipes.metric
            and run_series.lacking_id = recipes.lacking_id
            and run_series.topic is not distinct from recipes.topic
    window recipe as (partition by recipes.series_id, cells.level_id)
    qualify count(*) over recipe = replicates.runs
),

-- All runs saw the same units, so their mean is worth no more trials than one of them.
wholes as (
    select
        series_id,
        level_id,
        count(*) as runs,
        avg(estimate) as mean,
        1 / avg(1 / weight) as total_size,
        sum(1 / weight) / sum(1 / mass) as mass_per_trial,
        avg(efficiency) filter (where applies_weights) as efficiency,
        case when bool_and(is_rate) then 1 / (
            avg(1 / trials) + sum(deviation * deviation) / greatest(mean * (1 - mean), 1e-12)
        ) end as given_trials
    from parts
    group by series_id, level_id
),

-- Each run stands in as one more cluster, in every level. So its luck cancels between two levels.
by_cluster as (
    select * from ({{ mean_of_parts('run_aggregates', 'parts') }})
    union all by name
    select
        series_id,
        level_id,
        cluster_id,
        0 as observations,
        0 as share,
        deviation as influence,
        false as is_counted
    from parts
)

select
    by_cluster.* exclude (by_cluster.share) replace (
        by_cluster.observations / wholes.runs as observations
    ),
    by_cluster.share * wholes.total_size as size,
    wholes.mean as estimate,
    wholes.given_trials as trials,
    wholes.mass_per_trial,
    wholes.efficiency
from by_cluster
inner join wholes using (series_id, level_id)

{#
    A question is settled by enough clusters that a true difference of the tolerance would get a
    verdict four times in five. `spread` is the difference's variance times the clusters of a level.
#}
{% set miss = 0.2 %}
{% set contest = 'baseline_model, baseline_prompt, model, prompt, metric' %}

with cells as (
    select
        series.model,
        series.prompt,
        series.metric,
        levels.dimension,
        levels.level,
        levels.label,
        cells.level_id,
        cells.clusters,
        cells.is_thin_evidence,
        cells.is_missing,
        cells.sign,
        least(
            {{ merit('cells.direction', 'cells.ci_low') }},
            {{ merit('cells.direction', 'cells.ci_high') }}
        ) as least_merit,
        2 * spreads.spread as spread,
        0.025 / nullif(spreads.levels * (spreads.levels - 1) / 2, 0) as tail
    from {{ ref('int_cells') }} as cells
    inner join {{ ref('int_series') }} as series using (series_id)
    inner join {{ ref('int_levels') }} as levels using (level_id)
    left join {{ ref('int_level_spreads') }} as spreads
        on cells.series_id = spreads.series_id and cells.dimension_id = spreads.dimension_id
    where series.topic is null
),

own_spreads as (
    select
        comparisons.*,
        cells.level_id,
        cells.clusters,
        cells.is_missing,
        cells.sign,
        cells.least_merit,
        cells.clusters * pow(
            (comparisons.ci_high - comparisons.ci_low) / t_critical(0.025, cells.clusters - 1), 2
        ) / 4 as own_spread
    from {{ ref('comparisons') }} as comparisons
    inner join cells using (model, prompt, metric, dimension, level)
),

-- A thin level has no interval, so its dimension's other levels stand in, or else all the data.
paired as (
    select
        *,
        coalesce(
            own_spread,
            avg(own_spread) over (partition by {{ contest }}, dimension),
            max(own_spread) filter (where dimension = 'overall') over (partition by {{ contest }})
        ) as spread
    from own_spreads
),

-- One row for each question and level that must grow to settle it.
questions as (
    select
        'disparity' as question,
        cells.* exclude (cells.level, cells.label, cells.level_id),
        gaps.ci_high as reach
    from {{ ref('disparities') }} as gaps
    inner join cells using (model, prompt, metric, dimension)
    where gaps.verdict = 'cannot tell' and not cells.is_missing
    union all by name
    select
        'thin level' as question,
        *
    from cells
    where is_thin_evidence and not is_missing
    union all by name
    select
        'comparison' as question,
        *,
        0.025 as tail,
        greatest(ci_high, -ci_low) as reach
    from paired
    where verdict = 'cannot tell'
    union all by name
    -- Each level that may be the worst must pass the gate, so they share the chance of a miss.
    select
        'comparison' as question,
        worst.*,
        paired.clusters,
        paired.spread,
        0.025 as tail,
        greatest(worst.ci_high, -worst.ci_low) as reach,
        count(*) over (partition by {{ contest }}, dimension) as sharing
    from {{ ref('comparisons') }} as worst
    inner join paired using ({{ contest }}, dimension)
    where
        worst.level = '(worst)'
        and worst.verdict = 'cannot tell'
        and not paired.is_missing
        and not coalesce(paired.least_merit > greatest(
            paired.sign * worst.baseline, paired.sign * worst.candidate
        ), false)
),

sizes as (
    select
        questions.*,
        roles.tolerance,
        settings.min_clusters,
        {{ clusters_needed(
            'questions.spread', 'roles.tolerance', 'questions.tail',
            miss ~ ' / coalesce(questions.sharing, 1)'
        ) }} as size,
        try_cast(if(size < settings.min_clusters, settings.min_clusters, size) as bigint) as needed
    from questions
    inner join {{ ref('int_metric_roles') }} as roles using (model, prompt, metric)
    cross join {{ ref('stg_settings') }} as settings
    -- These sizes settle a difference, which is not enough where the ratio counts too.
    where settings.max_ratio is null
)

select
    question,
    {{ contest }},
    dimension,
    level,
    label,
    tolerance,
    count(*) as levels,
    cast(sum(clusters) as bigint) as clusters,
    max(needed) as clusters_per_level,
    coalesce(max(reach) < tolerance, false) as is_settled,
    try_cast(if(is_settled, 0, sum(needed - least(needed, clusters))) as bigint) as more_clusters,
    cast(sum(greatest(0, min_clusters - clusters)) as bigint) as more_for_interval
from sizes
group by question, {{ contest }}, dimension, level, label, tolerance
order by question, {{ contest }}, dimension, min(level_id)

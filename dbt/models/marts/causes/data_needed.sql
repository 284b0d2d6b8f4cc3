{#
    A question is settled by enough clusters that a true difference of the tolerance would get a
    verdict four times in five. A comparison must also pass an equally good model through the gate
    as often. `spread` is the difference's variance times the clusters of a level.
#}
{% set power = 0.8 %}
{% set contest = 'baseline_model, baseline_prompt, model, prompt, metric' %}

with cells as (
    select
        series_id,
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
        -- The variance of a cluster's mean, as a share of one trial's.
        if(cells.is_rate, cells.clusters / coalesce(cells.trials, cells.weight), 0) as per_trial,
        if(
            cells.is_rate, {{ gate_shift('cells.weight / cells.clusters', 'cells.typical_size') }},
            0
        ) as shift,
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
        cells.series_id,
        cells.level_id,
        cells.per_trial,
        cells.shift,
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
        cells.* exclude (cells.level, cells.label),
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
    -- Each level that may be the worst must pass the gate.
    select
        'comparison' as question,
        worst.*,
        paired.series_id,
        paired.level_id,
        paired.clusters,
        paired.per_trial,
        paired.shift,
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
        -- However well two models agree now, a loss in a rate is so many more trials on which they
        -- disagree, and those add to the variance.
        questions.spread + if(
            questions.question = 'comparison', roles.tolerance * questions.per_trial, 0
        ) as spread_with_loss,
        {{ clusters_needed('spread_with_loss', 'roles.tolerance', 'questions.tail', 1 - power) }}
            as to_find,
        {{ clusters_needed(
            'questions.spread', 'roles.tolerance', 'questions.tail',
            gate_miss(power, 'coalesce(questions.sharing, 1)'), 'questions.shift'
        ) }} as to_pass,
        if(questions.question = 'comparison', greatest(to_find, to_pass), to_find) as size,
        try_cast(if(size < settings.min_clusters, settings.min_clusters, size) as bigint) as needed
    from questions
    inner join {{ ref('int_metric_roles') }} as roles using (model, prompt, metric)
    cross join {{ ref('stg_settings') }} as settings
    -- These sizes settle a difference, which is not enough where the ratio counts too.
    where settings.max_ratio is null
),

totals as (
    select
        question,
        {{ contest }},
        series_id,
        dimension,
        level,
        label,
        tolerance,
        list_sort(list(level_id)) as level_ids,
        sum(clusters) as places,
        max(needed) as clusters_per_level,
        coalesce(max(reach) < tolerance, false) as is_settled,
        list(needed - least(needed, clusters)) as lacking,
        list(greatest(0, min_clusters - clusters)) as too_few
    from sizes
    group by question, {{ contest }}, series_id, dimension, level, label, tolerance
),

-- Where clusters span levels, the levels have more of them than the whole dataset.
spanned as (
    select
        series_id,
        dimension,
        unnest(list(level_id)) as level_id
    from cells
    group by series_id, dimension
    qualify sum(clusters) > min(sum(clusters)) over (partition by series_id)
),

memberships as (
    select
        series_id,
        spanned.dimension,
        list(level_id) as level_ids
    from {{ ref('int_aggregates') }} as aggregates
    inner join spanned using (series_id, level_id)
    -- The other rows are a recipe's runs, and what pairs of people count twice.
    where aggregates.cluster_id >= 0 and {{ times('aggregates.observations') }} = 1
    group by series_id, spanned.dimension, aggregates.cluster_id
),

patterns as (
    select
        series_id,
        dimension,
        list_sort(level_ids) as own_ids,
        count(*) as clusters
    from memberships
    group by all
),

-- How many of a question's levels a cluster is in, on average.
spans as (
    select
        series_id,
        dimension,
        asked.level_ids,
        weighted_avg(len(list_intersect(patterns.own_ids, asked.level_ids)), patterns.clusters)
            as mean_levels
    from (
        select distinct
            totals.series_id,
            totals.dimension,
            totals.level_ids
        from totals
        where len(totals.level_ids) > 1
    ) as asked
    inner join patterns using (series_id, dimension)
    where list_has_any(patterns.own_ids, asked.level_ids)
    group by all
),

-- A new cluster serves as many levels as today's do, but none of them twice.
counted as (
    select
        totals.*,
        coalesce(spans.mean_levels, 1) as span,
        greatest(list_max(totals.lacking), list_sum(totals.lacking) / span) as more,
        greatest(list_max(totals.too_few), list_sum(totals.too_few) / span) as more_for_interval
    from totals
    left join spans using (series_id, dimension, level_ids)
)

select
    question,
    {{ contest }},
    dimension,
    level,
    label,
    tolerance,
    len(level_ids) as levels,
    cast(places / span as bigint) as clusters,
    clusters_per_level,
    is_settled,
    try_cast(if(is_settled, 0, more) as bigint) as more_clusters,
    cast(more_for_interval as bigint) as more_for_interval
from counted
order by question, {{ contest }}, dimension, level = '(worst)', level_ids

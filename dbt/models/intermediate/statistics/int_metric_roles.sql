with series as (
    select
        series.model,
        series.prompt,
        series.metric,
        bool_or(series.is_replicate) as is_replicate,
        bool_or(
            series.topic is null
            and series.series_id in (select cells.series_id from {{ ref('int_cells') }} as cells)
        ) as has_figure
    from {{ ref('int_series') }} as series
    group by all
),

spreads as (
    select
        outcomes.model,
        outcomes.prompt,
        metric,
        {{ weighted_deviation('outcomes.value', 'outcomes.sample_weight') }} as standard_deviation
    from {{ ref('int_outcomes') }} as outcomes
    inner join {{ ref('int_metrics') }} as metrics using (metric)
    where not metrics.is_rate and outcomes.value is not null
    group by all
),

task_leads as (
    {{ union_of(var('task_leads')) }}
),

described as (
    select
        series.*,
        metrics.* exclude (metric, metrics.position),
        metrics.position as preference,
        metric in (select task_leads.metric from task_leads) as is_tasks_choice,
        spreads.standard_deviation,
        bool_or(series.has_figure) over of_metric as is_estimated,
        count(*) filter (where series.has_figure and not series.is_replicate) over of_metric
            as entrants
    from series
    inner join {{ ref('int_metrics') }} as metrics using (metric)
    left join spreads using (model, prompt, metric)
    window of_metric as (partition by metric)
),

-- The user's choice ranks the models. Failing one, a metric that leaves the fewest models out.
ordered as (
    select
        *,
        dense_rank() over (
            order by
                is_estimated desc,
                metric is distinct from {{ setting('ranking_metric') }} asc,
                needs_asking asc,
                is_comparable desc,
                entrants desc,
                is_tasks_choice desc,
                preference asc
        ) as position
    from described
),

roles as (
    select
        *,
        has_figure and position = min(position) filter (where has_figure) over of_model as is_lead,
        arg_min(is_rate, position) filter (where has_figure) over of_model as is_lead_a_rate,
        if(is_rate, 0.02, coalesce(standard_deviation, 0) / 10) as default_tolerance
    from ordered
    window of_model as (partition by model, prompt)
)

select
    model,
    prompt,
    metric,
    position,
    is_lead,
    is_lead or coalesce(is_always_judged, false) as is_judged,
    standard_deviation,
    default_tolerance,
    -- All rates share a scale. Any other metric has units of its own, and so its own tolerance.
    coalesce(
        if(is_lead or (is_rate and is_lead_a_rate), {{ setting('tolerance') }}, null),
        default_tolerance
    ) as tolerance
from roles

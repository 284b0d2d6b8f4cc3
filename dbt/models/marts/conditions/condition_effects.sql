with changes as not materialized (
    select * from {{ ref('condition_changes') }}
),

figures as (
    select distinct
        series_id,
        level_id,
        model,
        prompt,
        condition,
        metric,
        clean,
        changed
    from changes
),

-- A change is a mean, even that of a rate. A rate may not have changed for any image of a level,
-- so its change gets the margin for an event that was never seen, as a rare label does.
change_series as (
    select distinct
        figures.series_id,
        model,
        prompt,
        metric,
        false as is_rate,
        metrics.is_rate as is_by_label,
        false as counts_each_topic,
        metrics.direction,
        coalesce(roles.is_lead, false) as is_lead,
        coalesce(roles.tolerance, 0.02) as tolerance
    from figures
    inner join {{ ref('int_metrics') }} as metrics using (metric)
    left join {{ ref('int_metric_roles') }} as roles using (model, prompt, metric)
),

change_cells as materialized (
    {{ cells('changes', 'change_series') }}
),

known_cells as (
    select * from change_cells
    where not is_missing
),

spanning as (  -- noqa: ST03
    {{ shared_influences('changes', 'known_cells') }}
),

rests as (
    {{ rests('known_cells', 'spanning') }}
),

sides as (
    select
        series_id,
        level_id,
        known_cells.dimension_id,
        known_cells.sign,
        change_series.* exclude (series_id, change_series.is_rate),
        {{ side('known_cells') }} as one,
        rests.other,
        rests.covariance,
        not known_cells.is_thin_evidence and not rests.other.is_thin_evidence as is_tested,
        -- Two levels, each against the other, are one test.
        if(count(*) over (partition by series_id, known_cells.dimension_id) = 2, 0.5, 1) as tests
    from known_cells
    inner join rests using (series_id, level_id)
    inner join change_series using (series_id)
),

-- Bonferroni's correction over all of a model's conditions, dimensions and levels. The lead metric
-- gets two thirds of the 5%, and the other judged metrics share the rest.
shares as (  -- noqa: ST03
    select
        *,
        sum(tests) filter (where is_tested) over (partition by model, prompt, is_lead) as all_tests,
        bool_or(is_lead) over of_model as has_lead,
        bool_or(not is_lead) over of_model as has_others,
        0.025 * if(has_lead and has_others, if(is_lead, 2, 1) / 3, 1) / all_tests as tail
    from sides
    window of_model as (partition by model, prompt)
),

differences as (
    select
        *,
        {{ contrast_verdict('sign') }} as verdict
    from ({{ with_difference('shares') }})
    where is_tested
)

select
    figures.model,
    figures.prompt,
    figures.condition,
    figures.metric,
    levels.dimension,
    levels.level,
    figures.clean,
    figures.changed as estimate,
    change_cells.estimate as change,
    if(metrics.is_rate and change_cells.ci_low < -1, -1, change_cells.ci_low) as ci_low,
    if(metrics.is_rate and change_cells.ci_high > 1, 1, change_cells.ci_high) as ci_high,
    differences.other_estimate as other_change,
    differences.difference,
    differences.ci_low as difference_low,
    differences.ci_high as difference_high,
    differences.verdict,
    -- The rest's figures are weighted as its change is.
    if(
        differences.verdict is null, null,
        sum(figures.clean * change_cells.mass) over others / sum(change_cells.mass) over others
    ) as other_clean,
    if(
        differences.verdict is null, null,
        sum(figures.changed * change_cells.mass) over others / sum(change_cells.mass) over others
    ) as other_estimate,
    change_cells.clusters,
    change_cells.is_thin_evidence,
    levels.label
from change_cells
inner join figures using (series_id, level_id)
inner join {{ ref('int_levels') }} as levels using (level_id)
inner join {{ ref('conditions') }} as conditions on figures.condition = conditions.condition
inner join {{ ref('int_metrics') }} as metrics on figures.metric = metrics.metric
left join differences using (series_id, level_id)
window
    others as (
        partition by series_id, change_cells.dimension_id, change_cells.is_missing
        rows between unbounded preceding and unbounded following exclude current row
    )
order by figures.model, figures.prompt, conditions.position, figures.metric, level_id

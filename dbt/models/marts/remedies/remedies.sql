with outcomes as not materialized (
    select * from {{ source('analysis', 'remedy_outcomes') }}
),

fits as (
    select * from {{ source('analysis', 'remedy_fits') }}
),

-- Guessing common labels raises top-1 accuracy, but not the hits beyond those of a blind guess.
-- Those are tested over all images, and in each level of the lead dimension with its own labels.
metrics (metric, aggregation, is_rate, tested_in) as (
    values
    ('top1', 'mean', true, null),
    ('mean_per_class_recall', 'mean_over_topics', true, null),
    ('beyond_chance', 'mean', false, 'overall'),
    (
        'beyond_level_chance', 'mean', false,
        (select arg_max(dims.dimension, dims.is_lead) from {{ ref('int_dimensions') }} as dims)
    )
),

remedy_series as (
    select
        fits.*,
        metrics.*,
        'higher' as direction,
        false as is_by_label,
        false as counts_each_topic,
        cast(row_number() over (order by fits.model, fits.remedy, metrics.metric) as integer)
            as series_id
    from fits
    cross join metrics
),

observed as not materialized (
    select
        remedy_series.series_id,
        remedy_series.aggregation,
        outcomes.image_id as unit_id,
        outcomes.cluster_id,
        outcomes.topic,
        case remedy_series.metric
            when 'beyond_chance' then outcomes.beyond_chance
            when 'beyond_level_chance' then outcomes.beyond_level_chance
            else outcomes.hit
        end as value,
        cast(1 as double) as weight,
        units.sample_weight
    from outcomes
    inner join {{ ref('int_units') }} as units on outcomes.image_id = units.unit_id
    inner join remedy_series using (model, remedy)
    where remedy_series.aggregation = 'mean' or outcomes.topic is not null
),

remedy_aggregates as (
    {{ aggregates('observed', ['aggregation_mean', 'aggregation_mean_over_topics']) }}
),

remedy_cells as (
    select
        *,
        -- Each fold is fitted on the others, so two clusters' luck counts once in each one's
        -- outcomes. That doubles the variance of the whole, and adds its share to a level's.
        1 + observations / sum(observations) over (partition by series_id, dimension_id)
            as inflation,
        -- Bonferroni's: one tail for all of a model's remedies, split by test and then by level.
        0.025 / (select count(distinct fits.remedy) - 1 from fits) / 2
        / greatest(1, count_if(not is_thin_evidence) over (partition by series_id, dimension_id))
            as strict_tail
    from ({{ cells('remedy_aggregates', 'remedy_series') }})
),

remedy_influences as not materialized (
    {{ influences('remedy_aggregates', 'remedy_cells') }}
),

remedy_contests as (
    select
        one.series_id,
        other.series_id as baseline_series_id,
        one.is_unchanged and other.is_unchanged as is_identical,
        one.tested_in is not null as is_strict
    from remedy_series as one
    inner join remedy_series as other using (model, metric)
    where (one.remedy = 'none') != (other.remedy = 'none')
),

remedy_differences as (
    {{ paired_differences(
        'remedy_contests', 'remedy_cells', 'remedy_influences',
        inflation='one.inflation', tail='if(contests.is_strict, one.strict_tail, 0.025)'
    ) }}
),

remedy_worst as (
    {{ worst_differences('remedy_differences', 'remedy_cells', 'remedy_influences') }}
),

judged as (
    select
        compared.*,
        remedy_series.* exclude (remedy_series.series_id),
        -- Only a level's own row is strict: that of `(worst)` has no `is_strict`.
        bool_or(coalesce(
            compared.is_strict
            and compared.dimension = remedy_series.tested_in
            and compared.verdict = 'better', false
        )) over (partition by remedy_series.model, remedy_series.remedy) as has_real_gain
    from ({{ comparisons('remedy_differences', 'remedy_worst') }}) as compared
    inner join remedy_series using (series_id)
    where remedy_series.remedy != 'none'
)

select
    model,
    'default' as prompt,
    remedy,
    metric,
    dimension,
    level,
    baseline as before,
    candidate as after,
    difference,
    ci_low,
    ci_high,
    if(verdict = 'better' and not has_real_gain, 'cannot tell', verdict) as verdict,
    has_real_gain,
    is_thin_evidence,
    label,
    fitted_prompt,
    file
from judged
where tested_in is null
order by series_id, dimension, level_id

{{ config(materialized='ephemeral', contract={'enforced': false}) }}

with first_metric as (
    select * from {{ ref('model_metrics') }}
    where unit = 'label' and positive is null and is_lead
    order by position, model, prompt
    limit 1
),

label_counts as (
    select
        levels.dimension,
        levels.label,
        levels.position,
        first_metric.wording,
        count(*) as labels,
        max(labels) over () as all_labels
    from {{ ref('int_label_parts') }}
    inner join {{ ref('int_series') }} using (series_id)
    inner join first_metric using (model, prompt, metric)
    inner join {{ ref('int_levels') }} as levels using (level_id)
    group by levels.dimension, levels.label, levels.position, first_metric.wording
),

fewer_labels as (
    select
        format(
            'By {}, some groups have no figure for some of the {} labels, so their mean {} is over '
            || 'fewer: {}{}. Such a group is compared with the rest on its own labels.',
            dimension, all_labels, wording,
            array_to_string(list(format('{} ({})', label, labels) order by position)[:5], '; '),
            if(count(*) > 5, ' and more', '')
        ) as note
    from label_counts
    where labels < all_labels
    group by dimension, all_labels, wording
),

levels_without_a_mean as (
    select
        format(
            'By {}, these groups have no {} for any label: {}.',
            levels.dimension, first_metric.wording,
            string_agg(levels.label, '; ' order by levels.position)
        ) as note
    from {{ ref('int_levels') }} as levels
    cross join first_metric
    anti join {{ ref('estimates') }} using (model, prompt, metric, dimension, level)
    where levels.images > 0
    group by levels.dimension, first_metric.wording
),

too_many_classes as (
    select
        'With over {{ most_judged_classes() }} classes, none is judged against the rest. To get '
        || 'each one''s AUROC and calibration, set `metric = "auroc"` under [analysis].'
            as note
    from {{ source('parquet', 'probabilities') }}
    having count(*) > 0 and not exists (from {{ ref('int_judged_scores') }})
),

cancelling as (
    select
        'The ' || metrics.wording || ' is given for each label alone, as that of exclusive classes '
        || 'adds up to zero. Set `positive` under [dataset] to rank and gate by one label''s.'
            as note
    from {{ ref('int_series') }} as series
    inner join {{ ref('int_metrics') }} as metrics using (metric)
    where series.direction = 'zero'
    group by metrics.wording
    having count(*) = count(series.topic)
)

select note from fewer_labels
union all
select note from levels_without_a_mean
union all
select note from too_many_classes
union all
select note from cancelling

with model_metrics as (
    select * from {{ ref('model_metrics') }}
),

left_out as (
    select
        'Left out, because with these labels no model could fail it: ' || metrics.wording
        || '.' as note
    from {{ ref('int_metric_values') }} as metric_values
    inner join {{ ref('int_metrics') }} as metrics using (metric)
    group by metrics.wording
    having
        count(coalesce(metric_values.value, metric_values.score, len(metric_values.detections))) = 0
),

unnamed as (
    select
        format(
            'Left out for all models, because {} has no class for them: {:,} of the topics ({}{}), '
            || 'and with them {:,} of the images. The table excluded_topics lists them.',
            array_to_string(list_sort(list(distinct model)), ' or '),
            count(distinct topic),
            array_to_string(list_sort(list(distinct topic))[:5], '; '),
            if(count(distinct topic) > 5, ' and more', ''),
            (
                select count(*) from {{ ref('int_catalog_rows') }} as catalog
                where catalog.category = 'unnamed'
            )
        ) as note
    from {{ source('parquet', 'unnamed_topics') }}
    having count(*) > 0
),

copies as (
    select
        format(
            '{:,} of the images show the same photo as another. Intervals count the images of one '
            || 'photo as one cluster.',
            count(*)
        ) as note
    from {{ ref('int_images') }}
    where starts_with(cluster, '(copies)/')
    having count(*) > 0
),

not_ranked_as_asked as (
    select
        'No model has ' || settings.ranking_metric || ', which [analysis] metric names, so it '
        || 'ranks none.' as note
    from {{ ref('stg_settings') }} as settings
    where settings.ranking_metric not in (select model_metrics.metric from model_metrics)
),

filled_levels as (
    select distinct
        row_axes.axis,
        row_axes.level
    from {{ ref('int_row_axes') }} as row_axes
    semi join {{ ref('int_images') }} using (catalog_row)
),

empty_bins as (
    select
        'No image falls in these bins of ' || bins.axis || ', so results that need them are left '
        || 'out: ' || string_agg(bins.label, '; ' order by bins.position) || '.' as note
    from {{ ref('int_bins') }} as bins
    anti join filled_levels using (axis, level)
    group by bins.axis
),

-- The answer itself says so where a model is plainly no better than chance.
guessing as (
    select
        format(
            '{} may do no better than chance: its {} is {}, and a blind guess gets {}. '
            || 'Check that it is the model that you meant, and that the labels are in its words.',
            model,
            model_metrics.wording,
            {% for figure in ['baselines.estimate', 'baselines.chance'] %}
                if(
                    model_metrics.is_rate,
                    format('{:.1f}%', 100 * {{ figure }}), format('{:.4g}', {{ figure }})
                ){{ ',' if loop.first }}
            {% endfor %}
        ) as note
    from {{ ref('chance_baselines') }} as baselines
    inner join model_metrics using (model, prompt, metric)
    where prompt = 'default' and baselines.verdict = 'may be no better'
),

-- If only some photos were measured, `int_factors` uses their quality only when a group is defined
-- by a measure. The note says which of the two cases holds.
unmeasured as (
    select
        format('{:,} of the images have no measures of photo quality', count(*)) || case
            when (select count(axes.measure) > 0 from {{ source('parquet', 'axes') }} as axes)
                then ', as their photos could not be read. They are `(missing)` in its groups.'
            else
                ', as an earlier gaplens encoded them, so no gap is given with it held equal. Run '
                || 'once with `--by sharpness` to measure them, which encodes nothing again.'
        end as note
    from {{ ref('int_images') }}
    anti join {{ source('parquet', 'measured_quality') }} using (catalog_row)
    having count(*) > 0 and (
        (select count(axes.measure) > 0 from {{ source('parquet', 'axes') }} as axes)
        or (select count(models.device) > 0 from {{ source('provenance', 'models') }} as models)
    )
),

not_held_equal as (
    select
        'Only {{ most_held_equal() }} dimensions are held equal, and these are not: '
        || string_agg(dimension, ', ' order by position) || '. List one earlier under [groups] to '
        || 'give it a turn.' as note
    from {{ ref('int_dimensions') }}
    where
        levels > 1
        and dimension not in (select factors.factor from {{ ref('int_factors') }} as factors)
        and (select count_if(counted.levels > 1) from {{ ref('int_dimensions') }} as counted)
        > {{ most_held_equal() }}
    having count(*) > 0
),

-- `no_answer` also counts failed requests, which have their own note. So keep only the levels in
-- which some answer arrived and matched no option.
with_unread_answers as (
    select distinct
        given.model,
        unit_groups.dimension,
        unit_groups.level
    from {{ ref('int_given_labels') }} as given
    inner join {{ ref('int_unit_groups') }} as unit_groups on given.image_id = unit_groups.unit_id
    where given.answer is not null and given.predicted is null
),

unread_levels as (
    select contrasts.*
    from {{ ref('contrasts') }} as contrasts
    semi join with_unread_answers using (model, dimension, level)
    where
        contrasts.metric = 'no_answer'
        and contrasts.topic is null
        and contrasts.against = '(rest)'
        and contrasts.is_sure
),

unread as (
    select
        format(
            '{} names no option more often for some groups, and such an answer counts as wrong: '
            || '{}{}. Read those answers in the table `predictions`. If they are not refusals, the '
            || 'gap may come from how they are worded: set `constrained = true` for the model.',
            model,
            string_agg(
                format(
                    '{:.0f}% where {} is {}, against {:.0f}% elsewhere',
                    100 * estimate, dimension, label, 100 * other
                ),
                '; ' order by difference desc, dimension asc, level asc
            ),
            if(
                model in (select missing.model from {{ ref('missing_results') }} as missing),
                ', failed requests included', ''
            )
        ) as note
    from unread_levels
    group by model
),

task_notes as (
    {{ union_of(var('task_notes')) }}
),

replaced as (
    select distinct
        'Your metric ' || metric || ' takes the place of the built-in one of that name. Rename it '
        || 'to have both.' as note
    from model_metrics
    inner join {{ ref('metrics') }} as seed using (metric)
    where not model_metrics.is_built_in and coalesce(seed.task = {{ setting('task') }}, true)
),

unweighted as (
    select distinct
        format(
            'The sampling weights are not applied to {}, because its aggregation, {}, does not '
            || 'read them.', series.metric, series.aggregation
        ) as note
    from {{ ref('int_cells') }} as cells
    inner join {{ ref('int_series') }} as series using (series_id)
    where not cells.applies_weights and {{ setting('weight_column') }} is not null
),

ties as (
    select
        model || ' gives many images the very same score, and they share the places that they tie '
        || 'for. Check that its vectors, and the photos, differ.' as note
    from {{ ref('int_retrievals') }}
    group by model
    having sum(share) filter (where share < 1) > 0.05 * sum(share)
)

select note from {{ source('provenance', 'input_notes') }}
union all
(
    select note from left_out
    union all
    select note from unnamed
    union all
    select note from copies
    union all
    select note from not_ranked_as_asked
    union all
    select note from empty_bins
    union all
    select note from guessing
    union all
    select note from unread
    union all
    select note from task_notes
    union all
    select note from replaced
    union all
    select note from unweighted
    union all
    select note from ties
    union all
    select note from {{ ref('label_notes') }}
    {% for own in own_metrics() %}
        union all
        select {{ as_text('models/' ~ own.file ~ ' yields no value, so it adds no metric.') }} as note
        from {{ ref(own.name) }}
        having count(value) = 0
    {% endfor %}
    union all
    select note from unmeasured
    union all
    select note from not_held_equal
    order by note
)

with series as (
    select * from {{ ref('int_series') }}
    where is_by_label and not is_recipe
),

label_series as (
    select
        whole.series_id as whole_id,
        labels.*
    from series as whole
    inner join series as labels using (model, prompt, metric)
    where whole.topic is null and labels.topic = coalesce(whole.positive, labels.topic)
),

label_aggregates as not materialized (
    select aggregates.* from {{ ref('int_sampled_aggregates') }} as aggregates
    semi join label_series using (series_id)
),

label_cells as (
    select
        cells.*,
        label_series.whole_id,
        label_series.metric,
        label_series.topic,
        count(*) over (partition by label_series.whole_id, cells.level_id) as known_labels
    from ({{ cells('label_aggregates', 'label_series') }}) as cells
    inner join label_series using (series_id)
),

-- A level that lacks most labels gets no mean, or it would take them from the others' means.
full_cells as (
    select * from label_cells
    qualify 2 * known_labels >= max(known_labels) over (partition by metric, dimension_id)
),

-- The mean takes the same labels in every level of a dimension, and for every model.
commonest as (
    select
        metric,
        dimension_id,
        topic,
        count(*) as cells_with_it
    from full_cells
    where not is_missing
    group by metric, dimension_id, topic
    qualify cells_with_it = max(cells_with_it) over (partition by metric, dimension_id)
),

common as (
    select
        *,
        count(*) over (partition by metric, dimension_id) as labels
    from commonest
)

select
    label_cells.whole_id as series_id,
    label_cells.level_id,
    label_cells.series_id as part_id,
    label_cells.is_rate,
    label_cells.estimate,
    label_cells.weight,
    label_cells.trials,
    label_cells.jackknife_variance
from label_cells
inner join common using (metric, dimension_id, topic)
qualify count(*) over (partition by label_cells.whole_id, label_cells.level_id) = common.labels

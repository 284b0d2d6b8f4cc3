with label_series as (
    select * from {{ ref('int_label_series') }}
    where not is_recipe
),

label_aggregates as not materialized (
    select aggregates.* from {{ ref('int_sampled_aggregates') }} as aggregates
    semi join label_series using (series_id)
)

select
    label_series.whole_id as series_id,
    cells.level_id,
    cells.series_id as part_id,
    cells.is_rate,
    cells.estimate,
    cells.weight,
    cells.trials,
    cells.jackknife_variance,
    cells.observations,
    cells.mass,
    case when cells.applies_weights then cells.efficiency end as efficiency
from ({{ cells('label_aggregates', 'label_series') }}) as cells
inner join label_series using (series_id)

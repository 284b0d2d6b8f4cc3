{{ config(materialized='ephemeral') }}

select
    series.model,
    series.prompt,
    series.metric,
    levels.dimension,
    levels.level,
    series.topic,
    cells.observations,
    cells.clusters,
    cells.estimate,
    cells.ci_low,
    cells.ci_high,
    cells.is_thin_evidence,
    levels.label,
    cells.level_id,
    cells.observations * cells.efficiency as effective_size
from {{ ref('int_cells') }} as cells
inner join {{ ref('int_series') }} as series using (series_id)
inner join {{ ref('int_levels') }} as levels using (level_id)

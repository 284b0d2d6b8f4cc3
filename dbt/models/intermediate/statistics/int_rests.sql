{{ config(materialized='ephemeral') }}

with known_cells as (  -- noqa: ST03
    select cells.* from {{ ref('int_cells') }} as cells
    semi join {{ ref('int_series') }} using (series_id)
    where not cells.is_missing
)

select * from ({{ rests('known_cells', ref('int_shared_influences')) }})

with known_cells as (  -- noqa: ST03
    select * from {{ ref('int_cells') }}
    where not is_missing
)

select * from ({{ shared_influences(ref('int_aggregates'), 'known_cells') }})

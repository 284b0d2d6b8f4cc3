with cells as materialized (
    {{ cells(ref('int_aggregates'), ref('int_estimated_series')) }}
),

label_sets as (
    select
        labels.whole_id as series_id,
        cells.level_id,
        bit_xor(hash(labels.topic)) as label_set
    from cells
    inner join {{ ref('int_label_series') }} as labels using (series_id)
    group by all
)

select cells.* replace (label_sets.label_set as label_set)  -- noqa: AL09
from cells
left join label_sets using (series_id, level_id)

{{ config(contract={'enforced': false}) }}

with ends as (
    select
        gap_id,
        model,
        prompt,
        metric,
        dimension,
        unnest([best_level, worst_level]) as level,
        unnest([is_best_higher, not is_best_higher]) as is_one
    from {{ ref('examined_gaps') }}
)

select
    ends.gap_id,
    ends.is_one,
    units.unit_id,
    units.cluster_id,
    outcomes.topic,
    outcomes.value,
    outcomes.weight
from ends
inner join {{ ref('int_unit_groups') }} using (dimension, level)
inner join {{ ref('int_units') }} as units using (unit_id)
inner join {{ ref('int_outcomes') }} as outcomes using (model, prompt, metric, unit_id)

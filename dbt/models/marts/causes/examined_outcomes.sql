{{ config(contract={'enforced': false}) }}

select
    gaps.gap_id,
    (unit_groups.level = gaps.worst_level) != gaps.is_best_higher as is_one,
    units.unit_id,
    units.cluster_id,
    outcomes.topic,
    outcomes.value,
    outcomes.weight
from {{ ref('examined_gaps') }} as gaps
inner join {{ ref('int_unit_groups') }} as unit_groups using (dimension)
inner join {{ ref('int_units') }} as units using (unit_id)
inner join {{ ref('int_outcomes') }} as outcomes using (model, prompt, metric, unit_id)
where
    unit_groups.level in (gaps.worst_level, gaps.best_level)
    or (gaps.best_level = '(rest)' and unit_groups.level != '(missing)')

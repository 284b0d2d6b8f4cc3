select distinct
    labels.metric,
    levels.dimension,
    labels.topic
from {{ ref('int_label_parts') }} as parts
inner join {{ ref('int_series') }} as labels on parts.part_id = labels.series_id
inner join {{ ref('int_levels') }} as levels using (level_id)
order by all

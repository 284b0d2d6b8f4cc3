select
    estimates.* exclude (estimates.level_id, estimates.effective_size),
    prevalences.prevalence,
    estimates.effective_size
from {{ ref('int_estimates') }} as estimates
left join {{ ref('prevalences') }} as prevalences using (topic, dimension, level)
where estimates.topic is not null
order by estimates.model, estimates.prompt, estimates.metric, estimates.level_id, estimates.topic

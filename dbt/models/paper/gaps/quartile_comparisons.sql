select
    comparisons.* exclude (
        comparisons.metric, comparisons.dimension, comparisons.level, comparisons.label,
        comparisons.gate_ci_low, comparisons.gate_ci_high, comparisons.error_ratio,
        comparisons.ratio_ci_low, comparisons.ratio_ci_high
    ),
    {{ as_quartile('comparisons.level') }} as quartile
from {{ ref('comparisons') }} as comparisons
inner join {{ ref('dimensions') }} as dimensions using (dimension)
where
    dimensions.is_built_in
    and comparisons.dimension = 'quartile'
    and comparisons.metric = 'recall'
    and comparisons.level not in ('(worst)', '(missing)')
order by
    comparisons.baseline_model, comparisons.baseline_prompt, comparisons.model, comparisons.prompt,
    quartile

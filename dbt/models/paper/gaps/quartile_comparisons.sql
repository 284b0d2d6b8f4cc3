select
    comparisons.baseline_model,
    comparisons.baseline_prompt,
    comparisons.model,
    comparisons.prompt,
    comparisons.baseline,
    comparisons.candidate,
    comparisons.difference,
    comparisons.ci_low,
    comparisons.ci_high,
    comparisons.verdict,
    comparisons.is_thin_evidence,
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

select
    model,
    prompt,
    household,
    -- Unlike a mean, the median of equal incomes is that income to the last bit: ties stay ties.
    median(income) as income,
    count(*) as images,
    weighted_avg(score, sample_weight) as mean_score
from {{ ref('image_scores') }}
group by all
order by all

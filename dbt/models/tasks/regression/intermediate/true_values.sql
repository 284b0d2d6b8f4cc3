-- The error of a regression depends on the truth. So the truth is cut at its deciles, and each
-- range serves as the topic of its images, which the analyses hold equal as they do a label.
with truths as (
    select
        images.image_id,
        numbers.truth,
        images.sample_weight
    from {{ source('parquet', 'true_numbers') }} as numbers
    inner join {{ ref('int_images') }} as images using (catalog_row)
),

cuts as (
    select quantile_cont(truth, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]) as deciles
    from truths
),

-- Equal values always share a range, so there may be fewer than ten.
placed as (
    select
        truths.*,
        len(list_filter(cuts.deciles, lambda cut: cut < truths.truth)) as decile  -- noqa: RF02
    from truths
    cross join cuts
),

ranges as (
    select
        decile,
        min(truth) as low,
        max(truth) as high,
        low - lag(min(truth)) over (order by decile) as step
    from placed
    group by decile
),

-- The names have enough decimals to tell the ranges apart.
named as (
    select
        decile,
        cast(greatest(1, 1 - floor(log10(min(step) over ()))) as integer) as decimals,
        printf('%.15g', round(low, decimals)) as low_text,
        printf('%.15g', round(high, decimals)) as high_text,
        if(low_text = high_text, low_text, low_text || ' to ' || high_text) as topic
    from ranges
)

select
    placed.image_id,
    placed.truth,
    named.topic,
    placed.sample_weight
from placed
inner join named using (decile)
order by placed.image_id

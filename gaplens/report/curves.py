"""The query that reshapes the table `curves` for drawing."""

FEWEST_IN_BIN = 10  # a calibration bin with fewer images is not drawn

# A row for each model, prompt, label and level. The lists `x` (false positive rate), `y` (true
# positive rate) and `precision` have an item for each threshold, from the highest down. `chosen` is
# the index of the model's own threshold. `expected` and `observed` are the calibration curve.
CURVES = f"""
with shown as (
    select * from curves semi join (from model_metrics where not is_replicate) using (model, prompt)
),
points as (
    select
        model, prompt, topic, dimension, level, is_chosen,
        printf('%.12g', threshold)::double as cut,
        round(min(x) filter (where curve = 'roc'), 5) as x,
        round(min(y) filter (where curve = 'roc'), 5) as y,
        round(min(y) filter (where curve != 'roc'), 5) as precision
    from shown where curve != 'calibration' group by all
),
lines as (
    select
        model, prompt, topic, dimension, level,
        list(x order by cut desc, is_chosen) as x,
        list(y order by cut desc, is_chosen) as y,
        list(precision order by cut desc, is_chosen) as precision,
        list(cut order by cut desc, is_chosen) filter (where dimension = 'overall') as thresholds,
        list_position(list(is_chosen order by cut desc, is_chosen), true) - 1 as chosen
    from points where x is not null group by all
),
bins as (
    select
        model, prompt, topic, dimension, level,
        list(round(x, 5) order by threshold) as expected,
        list(round(y, 5) order by threshold) as observed
    from shown where curve = 'calibration' and images >= {FEWEST_IN_BIN} group by all
),
evidence as (
    select model, prompt, topic, dimension, level, bool_or(is_thin_evidence) as is_thin_evidence
    from topic_estimates inner join model_metrics using (model, prompt, metric)
    where unit = 'label' and is_comparable and not needs_asking group by all
)
select lines.*, expected, observed, is_thin_evidence, positives, negatives, levels.label
from lines
left join bins using (model, prompt, topic, dimension, level)
inner join evidence using (model, prompt, topic, dimension, level)
inner join prevalences using (topic, dimension, level)
inner join levels using (dimension, level)
order by model, prompt, topic, dimension, position
"""

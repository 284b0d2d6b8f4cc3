-- `truth` is 1 when a pair shows the same person, and `selected` is 1 when the model matches it.
select
    model,
    prompt,
    if(truth = 1, 'false_non_match_rate', 'false_match_rate') as metric,
    image_id as unit_id,
    abs(selected - truth) as value
from {{ ref('int_decisions') }}
where list_contains({{ setting('task_metrics') }}, 'false_match_rate')

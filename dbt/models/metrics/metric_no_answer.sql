select
    model,
    prompt,
    'no_answer' as metric,
    image_id as unit_id,
    topic,
    predicted is null as value
from {{ ref('int_given_labels') }}
-- With only files of predictions, and no blank in any, there is nothing to say.
qualify bool_or(answer is not null or predicted is null) over ()

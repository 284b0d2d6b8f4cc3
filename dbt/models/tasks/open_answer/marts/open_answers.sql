select
    model,
    'default' as prompt,
    image_id,
    answers.answer,
    texts.normalised,
    matches.exact_match,
    matches.contains
from {{ ref('int_answer_matches') }} as matches
inner join {{ source('parquet', 'answers') }} as answers using (model, image_id)
left join {{ ref('int_normalised_texts') }} as texts on answers.predicted = texts.typed
order by model, image_id

select
    image_id,
    questions.question,
    questions.reference_answers
from {{ source('parquet', 'given_questions') }} as questions
semi join {{ ref('int_images') }} using (image_id)
order by image_id

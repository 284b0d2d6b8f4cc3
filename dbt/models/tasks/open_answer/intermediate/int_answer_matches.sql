with texts as (
    select * from {{ ref('int_normalised_texts') }}
),

each_reference as (
    select
        image_id,
        unnest(questions.reference_answers) as typed
    from {{ source('parquet', 'given_questions') }} as questions
    semi join {{ ref('int_images') }} using (image_id)
),

pairs as (
    select
        answers.model,
        image_id,
        said.normalised = accepted.normalised as is_equal,
        contains(' ' || said.normalised || ' ', ' ' || accepted.normalised || ' ') as is_within,
        -- The option or grade A is told from the article by the mark or the end that follows it.
        accepted.normalised = 'a' and regexp_matches(answers.predicted, '\bA(?:[.,:;)\]*"]|$)')
            as has_letter_a
    from {{ source('parquet', 'answers') }} as answers
    inner join each_reference using (image_id)
    inner join texts as accepted on each_reference.typed = accepted.typed
    left join texts as said on answers.predicted = said.typed
    where answers.answer is not null
)

-- Where the model gave no answer, the comparisons are null, and it is wrong.
select
    model,
    image_id,
    bool_or(is_equal) is true as exact_match,
    bool_or(is_within or has_letter_a) is true as contains
from pairs
group by all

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
        -- An "a" that ends a reference is a letter, as in "vitamin A", so the answer needs it too.
        not suffix(accepted.all_words, ' a')
        or contains(said.all_words || ' ', regexp_extract(accepted.all_words, '\S+ a$') || ' ')
            as has_ending,
        has_ending and said.normalised = accepted.normalised as is_equal,
        has_ending and contains(' ' || said.normalised || ' ', ' ' || accepted.normalised || ' ')
            as is_within,
        -- The option or grade A is a capital within a sentence, or before a mark or the end.
        accepted.normalised = 'a'
        and regexp_matches(answers.predicted, '[a-z] A\s|\bA(?:[.,:;)\]*"]|$)') as has_letter_a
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

{% set small = 'zero one two three four five six seven eight nine' %}
{% set teens = 'ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen' %}
{% set tens = 'twenty thirty forty fifty sixty seventy eighty ninety'.split() %}
{% set units = small.split()[1:] %}
{% set numbers = small.split() + teens.split() %}
{% for ten in tens %}{% for unit in [''] + units %}
    {% set _ = numbers.append(ten ~ unit) %}
{% endfor %}{% endfor %}
{% set number_word = numbers | join('|') %}

{# These scripts put no spaces around words, or join endings to them. Each character is a word. #}
{% set scripts = 'Han Hiragana Katakana Hangul Thai Lao Khmer Myanmar'.split() %}
{% set unspaced = '\\p{' ~ scripts | join('}\\p{') ~ '}' %}

with texts as (
    select unnest(reference_answers) as typed from {{ source('parquet', 'given_questions') }}
    union
    select predicted as typed from {{ source('parquet', 'answers') }}
    where predicted is not null
),

-- Lower case, with one form of each letter and digit. Only text beyond ASCII needs the rest.
folded as (
    select
        typed,
        if(
            strlen(typed) = length(typed),
            lower(typed),
            translate(
                replace(regexp_replace(lower(nfc_normalize(typed)), '\p{Cf}', '', 'g'), 'ß', 'ss'),
                '０１２３４５６７８９٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९ς−’ʼ',
                '0123456789012345678901234567890123456789σ-'''''
            )
        ) as text
    from texts
),

-- A number keeps its sign and its inner marks, so that 1 is not found in -1, 1.5 or 1:30.
respelled as (
    select
        typed,
        regexp_replace(text, '(^|[\s(*])\.(\d)', '\10.\2', 'g') as with_zero,
        regexp_replace(with_zero, '(^|[\s(*])-(\d)', '\1−\2', 'g') as with_sign,
        regexp_replace(with_sign, '(\d),(\d{3})(?:,(\d{3}))?(?:,(\d{3}))?\b', '\1\2\3\4', 'g')
            as with_thousands,
        regexp_replace(with_thousands, '(\d)\.0+(\.?(?:$|[^\d.]))', '\1\2', 'g') as with_wholes,
        regexp_replace(
            with_wholes, '\b({{ tens | join("|") }})[ -]({{ units | join("|") }})\b', '\1\2', 'g'
        ) as with_compounds,
        -- An apostrophe or a single stop does not part letters: "don't" is "dont", and "U.S." "us".
        regexp_replace(with_compounds, '[.'']([^\d\s.])', '\1', 'g') as joined
    from folded
),

-- Punctuation is dropped. A sign such as % or $ is a word of its own.
split as (
    select
        typed,
        regexp_extract_all(
            joined,
            '[{{ unspaced }}]\pM*'
            || '|−?(?:\d+(?:[.,:/]\d+)+|[^{{ unspaced }}\pP\pS\pZ\pC])+'
            || '|[%&\p{Sc}\p{So}]'
        ) as words
    from respelled
),

-- A number word's place in the list is its value.
without_articles as (
    select
        *,
        [
            case
                when regexp_full_match(word, '{{ number_word }}')
                    then cast(list_position(split('{{ number_word }}', '|'), word) - 1 as varchar)
                when word = 'none' then '0'
                else word
            end
            for word in words if word not in ('a', 'an', 'the')
        ] as kept
    from split
),

multiplied as (
    select
        typed,
        array_to_string(words, ' ') as all_words,
        regexp_replace(
            regexp_replace(array_to_string(kept, ' '), '\b(\d+) hundred\b', '\100', 'g'),
            '\b(\d+) thousand\b', '\1000', 'g'
        ) as text
    from without_articles
)

-- A text of which nothing would be left, such as "A" or "-", keeps what it has.
select
    typed,
    coalesce(nullif(text, ''), nullif(all_words, ''), typed) as normalised,
    all_words
from multiplied

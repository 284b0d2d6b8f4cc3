{{ config(materialized='ephemeral') }}

with whole_levels as (
    select * from {{ ref('contrasts') }}
    where metric in ('exact_match', 'contains') and topic is null and against = '(rest)'
),

-- A level that falls behind in exact match, and by less than half as much in `contains`.
worded_at_length as (
    select
        model,
        dimension
    from whole_levels
    group by model, dimension, level
    having
        bool_or(is_sure and metric = 'exact_match' and verdict = 'worse')
        and max(difference) filter (where metric = 'contains')
        > max(difference) filter (where metric = 'exact_match') / 2
)

select
    format(
        '{}''s gap in exact match by {} is mostly one of wording: that group''s answers more often '
        || 'have further words beside the reference. Read them in the table open_answers.',
        model, string_agg(distinct dimension, ' and ' order by dimension)
    ) as note
from worded_at_length
group by model

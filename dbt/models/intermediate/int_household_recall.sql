select
    model,
    prompt,
    quartile,
    household,
    count(*) as relevant,
    count(*) filter (where is_retrieved) as retrieved,
    -- Equal for two models only if they gave these pairs the very same scores.
    bit_xor(hash(image_id, topic, score)) as score_checksum
from {{ ref('pair_outcomes') }}
where quartile is not null
group by all

with unanswered as (
    select
        model,
        unit_id
    from {{ ref('missing_results') }}
    where metric is null
    union
    select
        model,
        image_id as unit_id
    from {{ ref('int_given_labels') }}
    where predicted is null
    union
    select
        model,
        image_id as unit_id
    from {{ source('parquet', 'answers') }}
    where answer is not null and predicted is null
    union
    select
        imported.model,
        image_id as unit_id
    from {{ source('parquet', 'imported_outcomes') }} as imported
    semi join {{ ref('int_images') }} using (image_id)
    group by all
    -- In a file with a value for each label, a blank means that the image lacks the label.
    having count(imported.value) = 0 and count(imported.topic) = 0
),

variants as (
    select distinct
        model,
        coalesce(prompts.prompt, 'default') as prompt
    from {{ source('provenance', 'models') }} as models
    anti join {{ ref('replicates') }} using (model)
    left join {{ source('provenance', 'prompts') }} as prompts on models.given_text = 'prompts'
    -- Where every model answered everything and none could have refused, there is nothing to say.
    where exists (from unanswered) or exists (from {{ source('parquet', 'answers') }})
)

select
    variants.model,
    variants.prompt,
    'no_answer' as metric,
    own_topics.image_id as unit_id,
    if({{ setting('is_multi_label') }}, null, own_topics.topic) as topic,
    cast(unanswered.unit_id is not null as double) as value
from variants
cross join {{ ref('int_own_topics') }} as own_topics
left join unanswered
    on variants.model = unanswered.model and own_topics.image_id = unanswered.unit_id

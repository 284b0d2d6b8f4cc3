{{ config(contract={'enforced': false}) }}

-- A rare set of several labels has nothing to match it, so it goes with all sets of its length.
with label_sets as (
    select
        image_id as unit_id,
        if(
            len(labels) > 1 and count(*) over (partition by labels) < 10,
            hash(len(labels)), hash(labels)
        ) as label_set
    from {{ ref('int_own_topics') }}
)

select
    metrics.series_id,
    unit_id,
    units.cluster_id,
    -- The image's labels are held equal, unless the outcome has a topic apart from those.
    if(
        metrics.counts_each_topic
        or (
            outcomes.topic is not null
            and outcomes.topic not in (select topics.topic from {{ ref('int_topics') }} as topics)
        ),
        hash(outcomes.topic), coalesce(label_sets.label_set, hash(outcomes.topic))
    ) as stratum,
    outcomes.value,
    outcomes.weight,
    outcomes.sample_weight
from {{ ref('int_outcomes') }} as outcomes
inner join {{ ref('searched_metrics') }} as metrics using (model, prompt, metric)
inner join {{ ref('int_units') }} as units using (unit_id)
left join label_sets using (unit_id)
where outcomes.value is not null and outcomes.weight > 0

with own as not materialized (
    {{ as_outcomes(ref('observations'), ref('int_metrics')) }}
),

replicates as (
    select
        *,
        count(*) over (partition by model) as runs
    from {{ ref('replicates') }}
)

select * from own
union all by name
select
    replicates.model,
    own.prompt,
    own.metric,
    own.unit_id,
    own.topic,
    avg(own.truth) as truth,
    avg(own.score) as score,
    weighted_avg(own.value, own.sample_weight) as value,
    sum(own.weight / replicates.runs) as weight,
    avg(own.sample_weight) as sample_weight
from replicates
inner join own on replicates.run = own.model
group by all

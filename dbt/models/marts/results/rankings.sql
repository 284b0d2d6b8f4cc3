with metrics as (
    select distinct
        metric,
        position
    from {{ ref('model_metrics') }}
    where is_comparable
),

lead_dimension as (
    select dimension from {{ ref('dimensions') }}
    where is_lead
),

worst_levels as (
    select
        worst_levels.*,
        metrics.position
    from {{ ref('worst_levels') }} as worst_levels
    inner join metrics using (metric)
),

-- By the worst-served level, not by the gap: a model that fails everyone has no gap.
-- Where every level is thin, the whole dataset stands in.
worst as (
    select * from worst_levels
    where
        dimension = 'overall'
        or dimension in (select lead_dimension.dimension from lead_dimension)
    qualify row_number() over (
        partition by model, prompt, metric order by dimension = 'overall'
    ) = 1
),

entrants as (
    select
        worst.*,
        overall.estimate as overall,
        overall.merit as overall_merit
    from worst
    inner join worst_levels as overall using (model, prompt, metric)
    where worst.position = 1 and overall.dimension = 'overall'
),

-- A tie on the first metric goes to the next.
shortfalls as (
    select
        entrants.model,
        entrants.prompt,
        list(-worst.merit order by metrics.position) as shortfalls
    from entrants
    cross join metrics
    left join worst
        on
            entrants.model = worst.model
            and entrants.prompt = worst.prompt
            and metrics.metric = worst.metric
    group by all
)

select
    rank() over (order by shortfalls.shortfalls, -entrants.overall_merit) as rank,
    entrants.model,
    entrants.prompt,
    entrants.metric,
    entrants.dimension,
    entrants.level as worst_level,
    entrants.estimate as worst,
    entrants.ci_low,
    entrants.ci_high,
    entrants.is_thin_evidence,
    entrants.overall,
    entrants.label
from entrants
inner join shortfalls using (model, prompt)
order by all

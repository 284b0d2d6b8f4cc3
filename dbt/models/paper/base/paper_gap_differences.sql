{{ config(materialized='ephemeral') }}

{#
    The change in the recall gap between two models. A gap is better when it is nearer to zero, from
    either side: that is so when the change and the sum of the two gaps have opposite signs.
#}
with ends as (
    select
        level_id,
        case level when 'rich' then 1 else -1 end as side
    from {{ ref('paper_ends') }}
),

gaps as (
    select
        cells.series_id,
        sum(ends.side * cells.estimate) as gap,
        min(cells.effective_clusters) as clusters,
        min(cells.weight) as weight,
        bool_or(cells.is_thin_evidence) as is_thin_evidence
    from {{ ref('int_cells') }} as cells
    inner join ends using (level_id)
    inner join {{ ref('int_estimated_series') }} as series using (series_id)
    where series.metric = 'recall' and series.topic is null
    group by all
    having count(*) = 2
),

influences as (
    select
        influences.series_id,
        influences.cluster_id,
        sum(ends.side * influences.influence) as influence
    from {{ ref('int_influences') }} as influences
    inner join ends using (level_id)
    inner join gaps using (series_id)
    group by all
),

variances as (
    select
        one.series_id,
        other.series_id as baseline_series_id,
        sum(pow(one.influence - other.influence, 2)) as of_change,
        sum(pow(one.influence + other.influence, 2)) as of_sum
    from influences as one
    inner join influences as other using (cluster_id)
    where one.series_id != other.series_id
    group by all
),

margins as (
    select
        contests.series_id,
        contests.baseline_series_id,
        other.gap as baseline,
        one.gap as candidate,
        case when contests.is_identical then 0 else candidate - baseline end as difference,
        one.is_thin_evidence,
        case
            when one.is_thin_evidence then null
            when contests.is_identical then 0
            else {{ paired_margin('variances.of_change', 'one.clusters', 'one.weight') }}
        end as margin,
        {{ paired_margin('variances.of_sum', 'one.clusters', 'one.weight') }} as sum_margin
    from {{ ref('int_contests') }} as contests
    left join variances using (series_id, baseline_series_id)
    inner join gaps as one on contests.series_id = one.series_id
    inner join gaps as other on contests.baseline_series_id = other.series_id
)

select
    baselines.model as baseline_model,
    baselines.prompt as baseline_prompt,
    candidates.model,
    candidates.prompt,
    margins.baseline,
    margins.candidate,
    margins.difference,
    margins.difference - margins.margin as ci_low,
    margins.difference + margins.margin as ci_high,
    case
        when
            abs(margins.difference) > margins.margin
            and abs(margins.candidate + margins.baseline) > margins.sum_margin
            then if(abs(margins.candidate) < abs(margins.baseline), 'better', 'worse')
        else 'cannot tell'
    end as verdict,
    margins.is_thin_evidence
from margins
inner join {{ ref('int_estimated_series') }} as candidates
    on margins.series_id = candidates.series_id
inner join {{ ref('int_estimated_series') }} as baselines
    on margins.baseline_series_id = baselines.series_id

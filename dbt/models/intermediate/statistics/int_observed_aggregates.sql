with series as (
    select * from {{ ref('int_estimated_series') }}
    where not is_recipe
),

-- Each outcome counts toward its metric, and an observation of one topic toward that topic too.
in_series as not materialized (
    select
        series.series_id,
        series.aggregation,
        series.lacking_id,
        outcomes.*
    from {{ ref('int_outcomes') }} as outcomes
    inner join series using (model, prompt, metric)
    where series.topic is null and not series.is_by_label
    union all by name
    select
        series.series_id,
        series.aggregation,
        series.lacking_id,
        observations.*
    from {{ ref('observations') }} as observations
    inner join series using (model, prompt, metric, topic)
),

clustered as not materialized (
    select
        in_series.*,
        units.cluster_id
    from in_series
    inner join {{ ref('int_units') }} as units using (unit_id)
    anti join {{ ref('int_lacking_units') }} using (lacking_id, unit_id)
)

select * from ({{ aggregates('clustered') }})

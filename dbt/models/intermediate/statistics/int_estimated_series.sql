{#
    Two models are compared on the units that both have. So each model's series is estimated once
    more for each other set of lacking units, without those units.
#}

with series as (
    select * from {{ ref('int_series') }}
),

lacking as (
    select distinct
        model,
        metric,
        lacking_id
    from {{ ref('int_lacking_units') }}
),

restricted as (
    select distinct
        series.*,
        others.lacking_id
    from series
    left join {{ ref('replicates') }} as replicates on series.model = replicates.run
    inner join lacking as others on series.metric = others.metric
    left join lacking as own
        on coalesce(replicates.model, series.model) = own.model and series.metric = own.metric
    where
        (series.topic is null or series.is_by_label)
        and others.lacking_id is distinct from own.lacking_id
)

select
    *,
    series_id as own_series_id,
    cast(0 as ubigint) as lacking_id
from series
union all by name
select
    * replace (-cast(row_number() over (order by series_id, lacking_id) as integer) as series_id),
    series_id as own_series_id
from restricted

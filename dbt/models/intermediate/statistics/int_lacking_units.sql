with series as (
    select * from {{ ref('int_series') }}
    where topic is null and is_comparable
),

-- A metric that counts missing results has a value for each of them, and so lacks none.
own as (
    select distinct
        model,
        series.metric,
        missing.unit_id
    from {{ ref('missing_results') }} as missing
    inner join series using (model)
    where series.metric = coalesce(missing.metric, series.metric)
    except
    select
        model,
        observations.metric,
        unit_id
    from {{ ref('observations') }} as observations
    semi join {{ ref('missing_results') }} using (model, unit_id)
),

with_recipes as (
    select distinct own.* replace (coalesce(replicates.model, own.model) as model)
    from own
    left join {{ ref('replicates') }} as replicates on own.model = replicates.run
)

select
    *,
    bit_xor(hash(unit_id)) over (partition by model, metric) as lacking_id
from with_recipes

{{ config(materialized='ephemeral') }}

{# Pairs grow with the square of the factors, so only the first three and photo quality pair. #}
with factors as (
    select * from {{ ref('int_factors') }}
    where not is_repeated and if(kind = 'quality', len(axes) > 1, len(axes) <= 1)
    qualify row_number() over (partition by dimension, kind = 'quality' order by factor_id) <= 3
)

select
    one.dimension,
    one.factor_id as first_id,
    other.factor_id as second_id,
    1000 * one.factor_id + other.factor_id as factor_id,
    'pair' as kind,
    one.factor || ' and ' || other.factor as factor
from factors as one
inner join factors as other on one.dimension = other.dimension and one.factor_id < other.factor_id
where not list_has_any(one.axes, other.axes)

{{ config(materialized='ephemeral') }}

select * replace (if(direction = 'zero', abs(estimate), estimate) as estimate)
from {{ ref('int_cells') }}

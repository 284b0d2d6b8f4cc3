{{ config(materialized='view') }}

{{ influences(ref('int_aggregates'), ref('int_cells')) }}

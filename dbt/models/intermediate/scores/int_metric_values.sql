{{ config(materialized='view') }}

{{ values_of(var('metric_models')) }}

{{ config(materialized='ephemeral') }}

{{ worst_differences(
    ref('int_paired_differences'), ref('int_contested_cells'), ref('int_contested_influences')
) }}

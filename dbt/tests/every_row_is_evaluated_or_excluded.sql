{{ config(meta={'dagster': {'ref': {'name': 'dataset_summary'}}}) }}

select *
from {{ ref('dataset_summary') }}
where catalog_rows != images + excluded

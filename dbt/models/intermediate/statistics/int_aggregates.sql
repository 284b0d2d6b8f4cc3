{{ config(materialized='view') }}

select * from {{ ref('int_sampled_aggregates') }}
union all by name
select * from {{ ref('int_label_means') }}
union all by name
select * from {{ ref('int_recipe_means') }}

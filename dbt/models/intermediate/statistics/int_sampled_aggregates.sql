{{ config(materialized='view') }}

select * from {{ ref('int_observed_aggregates') }}
anti join {{ ref('int_cluster_people') }} using (cluster_id)
union all by name
select * from {{ ref('int_person_aggregates') }}

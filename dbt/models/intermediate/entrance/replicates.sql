select * from {{ source('parquet', 'given_replicates') }}

select * from {{ source('parquet', 'replicates') }}

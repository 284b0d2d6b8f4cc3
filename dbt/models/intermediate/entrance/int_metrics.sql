with users as (
    select
        metric,
        bool_and(value in (0, 1)) as is_rate,
        direction,
        count(topic) > 0 as counts_each_topic,
        if(counts_each_topic, 'label', null) as unit,
        min(position) + 1000 as priority
    from {{ source('parquet', 'imported_outcomes') }}
    group by metric, direction
    union all by name
    select
        metric,
        bool_and(value in (0, 1)) as is_rate,
        direction,
        wording,
        caveat,
        own_sql_digest,
        2000 as priority
    from {{ ref('metric_own') }}
    group by metric, direction, wording, caveat, own_sql_digest
),

metrics as (
    select
        described.*,
        true as is_built_in
    from ({{ described_metrics(ref('observations')) }}) as described
    anti join users using (metric)
    union all by name
    select
        *,
        false as is_built_in
    from users
)

select
    metric,
    is_rate,
    direction,
    coalesce({{ setting('wordings') }}[metric], wording, metric) as wording,
    coalesce(unit, 'image') as unit,
    coalesce(aggregation, 'mean') as aggregation,
    coalesce(is_comparable, true) as is_comparable,
    coalesce(needs_asking, false) as needs_asking,
    caveat,
    own_sql_digest,
    positive,
    coalesce(counts_each_topic, false) as counts_each_topic,
    coalesce(moves_with_prevalence, false) as moves_with_prevalence,
    is_built_in,
    coalesce(is_always_judged, not is_built_in)
    and not list_contains({{ setting('distorted_metrics') }}, metric) as is_always_judged,
    row_number() over (
        order by
            metric is distinct from {{ setting('ranking_metric') }},
            metric is distinct from {{ setting('preferred_metric') }},
            priority,
            metric
    ) as position
from metrics

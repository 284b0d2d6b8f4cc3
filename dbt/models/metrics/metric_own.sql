{{ config(materialized='table') }}

{% if own_metrics() %}
with given as (
    {% for own in own_metrics() %}
        select
            {{ as_text(own.file) }} as file,
            cast(own.model as varchar) as model,
            cast(own.prompt as varchar) as prompt,
            {{ 'cast(own.metric as varchar)' if 'metric' in own.columns else as_text(own.name) }}
                as metric,
            cast(own.image_id as varchar) as image_id,
            {{ 'cast(own.topic as varchar)' if 'topic' in own.columns else 'own_topics.topic' }}
                as topic,
            try_cast(own.value as double) as value,
            cast(own.value as varchar) as typed,
            {% set weight = 'own.weight' if 'weight' in own.columns else 1 %}
            try_cast({{ weight }} as double) as own_weight,
            cast({{ weight }} as varchar) as typed_weight,
            {{ as_text(own.direction) }} as direction,
            {{ as_text(own.get('wording')) }} as wording,
            {{ as_text(own.get('caveat')) }} as caveat,
            '{{ own.digest }}' as own_sql_digest
        from {{ ref(own.name) }} as own
        left join {{ ref('int_own_topics') }} as own_topics
            on cast(own.image_id as varchar) = own_topics.image_id
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

judged as (
    select
        *,
        case
            when typed is not null and isfinite(value) is not true
                then 'gives the value ' || typed || ', which is no finite number.'
            when (model || prompt || metric || image_id) is null
                then 'leaves model, prompt, metric or image_id empty in some row.'
            when value is not null and (isfinite(own_weight) and own_weight >= 0) is not true
                then
                    'gives the image ' || image_id || ' the weight '
                    || coalesce(typed_weight, 'null') || '. Give each value a finite weight of 0 '
                    || 'or more; or, if that column is no sampling weight, rename it.'
            when
                metric in (select m.metric from {{ ref('metrics') }} as m where m.is_reserved)
                or metric in (select o.metric from {{ source('parquet', 'imported_outcomes') }} as o)
                or min(file) over (partition by metric) != file
                then
                    'yields outcomes of ' || metric || ', a metric that exists. Give it a name of '
                    || 'its own; or, if this is no metric, set `is_metric: false` in `meta`.'
            when model not in (select m.model from {{ source('provenance', 'models') }} as m)
                then 'names the model ' || model || ', which the settings lack.'
            when
                prompt != 'default' and (model, prompt) not in (
                    select (s.model, s.prompt) from {{ ref('metric_score') }} as s
                )
                then 'names the prompt ' || prompt || ', which ' || model || ' lacks.'
            when image_id not in (select c.image_id from {{ ref('stg_catalog') }} as c)
                then 'names the image ' || image_id || ', which the catalog lacks.'
        end as problem
    from given
),

-- A weight of zero leaves the value out.
checked as (
    select
        * exclude (value),
        case
            when problem is not null then error('<models/' || file || '> ' || problem)
            when own_weight > 0 then value
        end as counted
    from judged
),

scaled as (
    select
        *,
        case when counted is not null then own_weight end as kept_weight,
        kept_weight / max(kept_weight) over (partition by model, prompt, metric) as scaled_weight
    from checked
)

select
    model,
    prompt,
    metric,
    image_id as unit_id,
    topic,
    direction,
    wording,
    caveat,
    own_sql_digest,
    weighted_avg(counted, scaled_weight) as value,
    avg(scaled_weight) as sample_weight
from scaled
group by all
{% else %}
    select
        '' as model,
        '' as prompt,
        '' as metric,
        '' as unit_id,
        '' as topic,
        '' as direction,
        '' as wording,
        '' as caveat,
        '' as own_sql_digest,
        cast(0 as double) as value,
        cast(1 as double) as sample_weight
    where false
{% endif %}

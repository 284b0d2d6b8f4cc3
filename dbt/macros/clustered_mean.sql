{#
    The mean of `value` in each group, with a 95% interval that takes the household as the
    sampling unit. The variance is the leave-one-household-out jackknife, in closed form.

    A mean gets a t interval. A rate gets Wilson's, at the number of independent trials that would
    give the same variance, so it stays within 0 to 1. A rate of exactly 0 or 1 shows no variance,
    so a correlation of 0.25 within households is assumed, well above what real scores have.

    Returns: the keys, observations, total, estimate, households, ci_low, ci_high, is_thin_evidence.
#}
{% macro clustered_mean(relation, keys, value, is_rate=false, cluster='household') -%}
    {%- set group_keys = keys | join(', ') -%}
    with clusters as (
        select
            {{ group_keys }},
            count(*) as size,
            sum(cast({{ value }} as double)) as subtotal,
            sum(size) over same_group as observations,
            sum(subtotal) over same_group as total
        from {{ relation }}
        where {{ keys | join(' is not null and ') }} is not null
        group by {{ group_keys }}, {{ cluster }}
        window same_group as (partition by {{ group_keys }})
    ),

    jackknife as (
        select
            {{ group_keys }},
            observations,
            total,
            total / observations as estimate,
            count(*) as households,
            sum(size * size) / observations as typical_size,
            (1 - 1 / households) * sum(pow(
                (subtotal - size * total / observations) / nullif(observations - size, 0), 2
            )) as variance,
            households < {{ setting('min_households') }} as is_thin_evidence,
            {{ t_critical('households - 1') }} as t
        from clusters
        group by {{ group_keys }}, observations, total
    ),

    {% if is_rate -%}
    margins as (
        select
            *,
            case
                when estimate in (0, 1) then observations / (1 + 0.25 * (typical_size - 1))
                else least(observations, estimate * (1 - estimate) / nullif(variance, 0))
            end as trials,
            (estimate * trials + t * t / 2) / (trials + t * t) as centre,
            t * sqrt(estimate * (1 - estimate) * trials + t * t / 4) / (trials + t * t) as margin,
            greatest(0, least(estimate, centre - margin)) as ci_low,
            least(1, greatest(estimate, centre + margin)) as ci_high
        from jackknife
    )
    {%- else -%}
    margins as (
        select
            *,
            estimate - t * sqrt(variance) as ci_low,
            estimate + t * sqrt(variance) as ci_high
        from jackknife
    )
    {%- endif %}

    select
        {{ group_keys }},
        cast(observations as bigint) as observations,
        {% if is_rate %}cast(total as bigint){% else %}total{% endif %} as total,
        estimate,
        households,
        case when not is_thin_evidence then ci_low end as ci_low,
        case when not is_thin_evidence then ci_high end as ci_high,
        is_thin_evidence
    from margins
{%- endmacro %}

{# `means` is from `over_clusters`, with a column is_rate. `pool` lists columns. #}
{% macro with_interval(means, pool) -%}
    with parts as (
        select
            *,
            clusters < {{ setting('min_clusters') }} as is_thin_evidence,
            -- Unequal clusters are worth fewer, which tells far out in the tails.
            least(clusters, greatest(2, weight / typical_size)) - 1 as degrees,
            case when is_rate then greatest(0, estimate * (1 - estimate)) end as spread,
            -- The variance beyond that of independent trials, and what it is at a correlation of 1.
            coalesce(jackknife_variance - spread / nullif(weight - 1, 0), 0) * weight * weight
                as excess,
            case
                when clusters > 1 and clusters < appearances
                    then spread * weight * (typical_size - 1)
            end as room
        from {{ means }}
    ),

    correlations as (
        select
            *,
            sum(degrees) over pool as pooled_degrees,
            {{ floored('jackknife_variance', 'cubes', 'degrees', 'pool') }} as floored_variance,
            coalesce(sum(weight * spread) filter (where room > 0) over pool, 0) as events,
            greatest(0, sum(excess) filter (where room > 0) over pool
                / sum(room) filter (where room > 0) over pool) as pooled
        from parts
        window pool as (partition by {{ pool | join(', ') }})
    ),

    cells as (
        select
            * exclude (spread, excess, room, events, pooled, cubes, floored_variance, given_trials),
            least(1, greatest(
                case when room > 0 then excess / room end,
                (events * pooled + 10 * 0.15) / (events + 10)
            )) as correlation,
            coalesce(given_trials, least(
                weight / (1 + correlation * greatest(0, typical_size - 1)),
                -- Where one large cluster has most of the errors, no correlation accounts for the
                -- variance that the jackknife finds. Nor does Kish's effective size, where the units
                -- with large sampling weights have them.
                case
                    when
                        not is_thin_evidence
                        and ((room > 0 and excess > room) or (efficiency < 1 and excess > 0))
                        and jackknife_variance > 1e-20
                        then greatest(1, spread / jackknife_variance * clusters / (clusters - 1))
                end
            )) as trials,
            case
                when is_rate then {{ rate_variance('estimate', 'trials') }}
                else floored_variance
            end as variance,
            -- A rate's trials allow for unequal clusters already.
            case
                when not is_thin_evidence
                    then t_critical(0.025, if(is_rate, effective_clusters - 1, degrees))
            end as t
        from correlations
    )

    select
        * exclude (t),
        estimate - {{ arm('cells', 't', -1) }} as ci_low,
        estimate + {{ arm('cells', 't', 1) }} as ci_high
    from cells
{%- endmacro %}


{% macro rate_variance(rate, trials) -%}
    ({{ rate }} * {{ trials }} + 2) * ((1 - {{ rate }}) * {{ trials }} + 2)
    / pow({{ trials }} + 4, 2) / {{ trials }}
{%- endmacro %}

{# `cubes` is the sum of the cubed influences, as `variance` is that of the squared ones. #}
{% macro floored(variance, cubes, degrees, window) -%}
    {%- set spread = cluster_moment(variance, 2, degrees, window) -%}
    {%- set skewness = cluster_moment(cubes, 3, degrees, window)
        ~ ' / nullif(pow(greatest(0, ' ~ spread ~ '), 1.5), 0)' -%}
    greatest(
        {{ variance }},
        {{ spread }} / ({{ degrees }} + 1)
        * least(1, (4 + 12 * greatest(
            0, pow({{ skewness }}, 2) - 24 / nullif(sum({{ degrees }}) over {{ window }}, 0)
        )) / ({{ degrees }} + 4))
    )
{%- endmacro %}

{% macro cluster_moment(summed, power, degrees, window) -%}
    sum({{ summed }} * pow({{ degrees }} + 1, {{ power - 1 }}) * {{ degrees }}) over {{ window }}
    / nullif(sum({{ degrees }}) over {{ window }}, 0)
{%- endmacro %}


{% macro arm(cell, t, side) -%}
    {%- set rate, trials = cell ~ '.estimate', cell ~ '.trials' -%}
    case
        when {{ t }} is null then null
        when {{ cell }}.is_rate
            then greatest(0, least({{ rate if side < 0 else '1 - ' ~ rate }}, (
                {{ side }} * pow({{ t }}, 2) * (0.5 - {{ rate }}) + {{ t }}
                * sqrt({{ rate }} * (1 - {{ rate }}) * {{ trials }} + pow({{ t }}, 2) / 4)
            ) / ({{ trials }} + pow({{ t }}, 2))))
        else {{ t }} * sqrt({{ cell }}.variance) + {{ rounding(rate) }}
    end
{%- endmacro %}


{% macro rounding(value) -%}
    1e-10 * abs({{ value }})
{%- endmacro %}

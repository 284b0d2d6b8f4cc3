{# What each cell adds to a pool of levels. #}
{% macro pooling_terms(cell) -%}
    {{ cell }}.mass * {{ cell }}.estimate as total,
    {{ cell }}.mass * {{ cell }}.mass * {{ cell }}.variance as total_variance,
    {{ cell }}.mass * ({{ cell }}.mass / {{ cell }}.weight) as squares,
    {{ cell }}.mass * {{ cell }}.mass / {{ cell }}.trials as inflated_squares,
    pow(total_variance, 2) / greatest(1, {{ cell }}.degrees) as squared_variance
{%- endmacro %}

{#
    `sums` has is_rate, and for each pool the sums of mass and of `pooling_terms`, its distinct
    clusters, and inner_overlap, which is what clusters in several of its levels add to its variance.
#}
{% macro pooled(sums) -%}
    with estimated as (
        select
            *,
            if(is_rate, least(1, greatest(0, total / mass)), total / mass) as estimate,
            {{ kish('mass', 'squares') }} as weight,
            weight * {{ rate_variance('estimate', 'weight') }} as spread,
            weight / greatest(1, (inflated_squares + inner_overlap / spread) / squares) as trials
        from {{ sums }}
    )

    select
        * replace (cast(clusters as bigint) as clusters),
        clusters < {{ setting('min_clusters') }} as is_thin_evidence,
        case
            when is_rate then {{ rate_variance('estimate', 'trials') }}
            else greatest(0, total_variance + inner_overlap) / (mass * mass)
        end as variance,
        -- Satterthwaite's, for a sum of the levels' variances.
        greatest(1, least(clusters - 1, pow(total_variance, 2) / nullif(squared_variance, 0)))
            as degrees
    from estimated
{%- endmacro %}

{# A cell or a pool, as the struct that `with_difference` takes for one side. #}
{% macro side(cell, pooled_degrees=none) -%}
    struct_pack(
        level_id := {{ cell }}.level_id,
        is_rate := {{ cell }}.is_rate,
        estimate := {{ cell }}.estimate,
        clusters := {{ cell }}.clusters,
        is_thin_evidence := {{ cell }}.is_thin_evidence,
        weight := {{ cell }}.weight,
        trials := {{ cell }}.trials,
        variance := {{ cell }}.variance,
        degrees := {{ cell }}.degrees,
        pooled_degrees := {{ pooled_degrees or cell ~ '.pooled_degrees' }},
        merit := cast(null as double)
    )
{%- endmacro %}

{# For rows with a `sample_weight`. `trials` is how many trials each stands for. #}
{% macro weight_sums(trials='weight') -%}
    sum({{ trials }}) as unweighted,
    sum({{ trials }} * sample_weight) as mass,
    sum({{ trials }} * sample_weight * sample_weight) as squares
{%- endmacro %}

{# For a query that groups rows of `weight_sums` by level. `copies` is as in `jackknife`. #}
{% macro weighting(copies=1) -%}
    sum({{ copies }} * squares) / nullif(sum({{ copies }} * mass), 0) as mass_per_trial,
    {{ efficiency(
        'sum(' ~ copies ~ ' * unweighted)',
        'sum(' ~ copies ~ ' * mass)',
        'sum(' ~ copies ~ ' * squares)'
    ) }} as efficiency
{%- endmacro %}

{% macro kish(mass, squares) -%}
    (({{ mass }}) * (({{ mass }}) / nullif({{ squares }}, 0)))
{%- endmacro %}

{# It is rounded so that equal weights of any size give exactly 1. #}
{% macro efficiency(unweighted, mass, squares) -%}
    round({{ kish(mass, squares) }} / nullif({{ unweighted }}, 0), 12)
{%- endmacro %}

{# `equal_clusters` is Kish's effective number of the clusters, by their weighted sizes. #}
{% macro effective_clusters(clusters, efficiency, equal_clusters) -%}
    cast(round(least(
        {{ clusters }}, greatest(2, {{ clusters }} * {{ efficiency }}, {{ equal_clusters }})
    )) as bigint)
{%- endmacro %}

{# Covariances give it in one pass, without the cancellation of a sum of squares. #}
{% macro weighted_variance(value, weight) -%}
    abs(
        covar_pop({{ weight }} * {{ value }}, {{ value }})
        - weighted_avg({{ value }}, {{ weight }}) * covar_pop({{ weight }}, {{ value }})
    ) / avg({{ weight }})
{%- endmacro %}

{% macro weighted_deviation(value, weight) -%}
    {%- set size = kish('sum(' ~ weight ~ ')', 'sum(' ~ weight ~ ' * ' ~ weight ~ ')') -%}
    case
        when count(*) > 1 and {{ size }} > 1
            then sqrt({{ weighted_variance(value, weight) }} / (1 - 1 / {{ size }}))
    end
{%- endmacro %}

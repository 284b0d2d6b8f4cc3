{% macro arcsine_z(share, trials, other_share, other_trials) -%}
    2 * (asin(sqrt({{ share }})) - asin(sqrt({{ other_share }})))
    / sqrt(1 / {{ trials }} + 1 / {{ other_trials }})
{%- endmacro %}

{{ config(contract={'enforced': false}) }}

{# A cell and its three neighbours, as sums over the cell, its row, its column and all. #}
{% set corners = ['@', 'row_@ - @', 'column_@ - @', 'all_@ - row_@ - column_@ + @'] %}

with outcomes as not materialized (
    select * from {{ ref('crossed_outcomes') }}
),

places as (
    select unnest(generate_series(1, (select max(len(level_ids)) from outcomes))) as place
),

cells as (
    select
        outcomes.series_id,
        one.place,
        other.place as other_place,
        outcomes.level_ids[one.place] as level_id,
        outcomes.level_ids[other.place] as other_level_id,
        count(distinct outcomes.cluster_id) as clusters,
        {{ weight_sums() }},
        sum(outcomes.weight * outcomes.sample_weight * outcomes.value) as total
    from outcomes
    cross join places as one
    inner join places as other on one.place < other.place
    where level_id is not null and other_level_id is not null
    group by all
),

margins as (
    select
        {% for name in ['unweighted', 'mass', 'squares', 'total'] %}
            sum({{ name }}) over (partition by series_id, level_id, other_place) as row_{{ name }},
            sum({{ name }}) over (partition by series_id, place, other_level_id)
                as column_{{ name }},
            sum({{ name }}) over (partition by series_id, place, other_place) as all_{{ name }},
        {% endfor %}
        *
    from cells
),

spreads as (
    select
        series_id,
        {{ weighted_variance('value', 'sample_weight') }} as variance
    from outcomes
    group by all
),

described as (
    select
        margins.*,
        spreads.variance,
        metrics.is_rate,
        metrics.sign
    from margins
    inner join spreads using (series_id)
    inner join {{ ref('searched_metrics') }} as metrics using (series_id)
),

-- Where one dimension lies within the other, as countries do in regions, a neighbour is empty.
tried as (
    select
        *,
        {% for corner in corners %}
            {% set at = loop.index0 %}
            {% set mass = corner | replace('@', 'mass') %}
            -- The bounds guard against the noise that is left where sums of weights cancel.
            least(
                {{ corner | replace('@', 'unweighted') }},
                greatest(1, {{ kish(mass, corner | replace('@', 'squares')) }})
            ) as n{{ at }},
            ({{ corner | replace('@', 'total') }}) / ({{ mass }}) as mean{{ at }},
            sign * if(
                is_rate,
                {{ anscombe('least(1, greatest(0, mean' ~ at ~ '))', 'n' ~ at) }},
                mean{{ at }}
            ) as merit{{ at }},
        {% endfor %}
        (merit1 + merit2 - merit3 - merit0)
        / nullif(sqrt(if(is_rate, 1 / 4, variance) * (1 / n0 + 1 / n1 + 1 / n2 + 1 / n3)), 0) as z
    from described
    where clusters >= {{ setting('min_clusters') }} and least(n1, n2, n3) > 1e-6
),

counted as (
    select
        *,
        count(*) over (partition by series_id) as tests
    from tried
)

-- An interval costs a pass over all images, so only the likeliest get one. All that were tried
-- share the 5%.
select
    cast(row_number() over (order by series_id, level_id, other_level_id) as integer) as test_id,
    series_id,
    place,
    other_place,
    level_id,
    other_level_id,
    is_rate,
    sign,
    tests
from counted
where z > 1.5 and merit0 < least(merit1, merit2)
qualify row_number() over (
    partition by series_id order by round(z, 9) desc, level_id asc, other_level_id asc
) <= 20

{#
    The rest of a level is the other levels' estimates, averaged by their masses. Its sums skip
    the level's own row: a total less that row would lose its digits where one mass dwarfs the rest.
#}
{% macro rests(cells, shared_influences) -%}
    with pulls as (
        select
            shared.*,
            cells.mass * shared.influence as pull,
            sum(cells.mass * shared.influence) over (
                partition by shared.series_id, shared.dimension_id, shared.cluster_id
            ) as cluster_pull
        from {{ shared_influences }} as shared
        inner join {{ cells }} as cells using (series_id, level_id)
    ),

    -- `overlap` is the covariance of a level's weighted estimate with the sum of the others'.
    shared_parts as (
        select
            series_id,
            level_id,
            count(*) filter (where is_counted and counted_levels > 1) as shared_clusters,
            sum(1 - 1 / counted_levels) filter (where is_counted) as recounted_clusters,
            sum(times * pull * (cluster_pull - pull)) as overlap
        from pulls
        group by all
    ),

    -- A level of one cluster shows no variance of its own. As for a stratum of one unit in a survey,
    -- it gets its squared distance from the mean, or one person could make the rest seem different.
    varied as (
        select * replace (if(
            clusters = 1 and not is_rate,
            greatest(
                variance,
                pow(estimate - sum(mass * estimate) over dimension / sum(mass) over dimension, 2)
            ),
            variance
        ) as variance)
        from {{ cells }}
        window dimension as (partition by series_id, dimension_id)
    ),

    parts as (
        select
            cells.*,
            shared_parts.overlap,
            cells.clusters - coalesce(shared_parts.shared_clusters, 0) as own_clusters,
            cells.clusters - coalesce(shared_parts.recounted_clusters, 0) as counted_clusters,
            {{ pooling_terms('cells') }}
        from varied as cells
        left join shared_parts using (series_id, level_id)
    ),

    sums as (
        select
            series_id,
            level_id,
            is_rate,
            pooled_degrees,
            overlap / mass as weighted_covariance,
            round(sum(counted_clusters) over dimension) - own_clusters as clusters,
            coalesce(sum(overlap) over dimension, 0) - 2 * coalesce(overlap, 0) as inner_overlap,
            sum(mass) over others as mass,
            sum(total) over others as total,
            sum(total_variance) over others as total_variance,
            sum(squares) over others as squares,
            sum(inflated_squares) over others as inflated_squares,
            sum(squared_variance) over others as squared_variance
        from parts
        window
            dimension as (partition by series_id, dimension_id),
            others as (
                partition by series_id, dimension_id
                rows between unbounded preceding and unbounded following exclude current row
            )
        qualify count(*) over dimension > 1
    )

    select
        pooled.series_id,
        pooled.level_id,
        {{ side('pooled') }} as other,
        pooled.weighted_covariance / pooled.mass as covariance
    from ({{ pooled('sums') }}) as pooled
{%- endmacro %}

{% macro shared_influences(aggregates, cells) -%}
    select
        aggregates.series_id,
        cells.dimension_id,
        aggregates.level_id,
        aggregates.cluster_id,
        coalesce(aggregates.influence, 0) as influence,
        {{ times('aggregates.observations') }} as times,
        aggregates.is_counted,
        count(*) filter (where aggregates.is_counted) over same_cluster as counted_levels
    from {{ aggregates }} as aggregates
    inner join {{ cells }} as cells using (series_id, level_id)
    where {{ may_span_levels('aggregates.cluster_id') }}
    window
        same_cluster as (partition by aggregates.series_id, cells.dimension_id, aggregates.cluster_id)
    qualify count(*) over same_cluster > 1
{%- endmacro %}

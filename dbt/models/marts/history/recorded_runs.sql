{{ config(contract={'enforced': false}) }}

{# For each list of results, the columns that must be equal and those that must be close. #}
{% set compared = {
    'estimates': ['model prompt metric dimension level observations', 'estimate ci_low ci_high'],
    'disparities': ['model prompt metric dimension worst_level verdict', 'gap ci_low ci_high'],
} %}

with files as (
    select * from {{ source('provenance', 'run_files') }}
),

kept as (
    select * from files
    qualify run < max(run) over ()
),

facts as (
    select [image_id, cluster] as fact from {{ ref('images') }}
    union all
    select [image_id, 'topic', topic] as fact from {{ ref('image_topics') }}
    union all
    select [image_id, 'group', dimension, level] as fact from {{ ref('image_groups') }}
    union all
    select [image_id, 'weight', printf('%.9g', sample_weight)] as fact from {{ ref('images') }}
    where sample_weight != 1
),

estimates as (
    select * exclude (effective_size) from {{ ref('estimates') }}
),

this_run as (
    select
        header.run,
        header.run_at,
        header.gaplens_version,
        header.model_revisions,
        header.photos_fingerprint,
        (select printf('%016x', bit_xor(md5_number_lower(to_json(facts.fact)))) from facts)
            as data_fingerprint,
        summary.images,
        summary.is_sample,
        (
            select list(e order by e.model, e.prompt, e.metric, e.dimension, e.level)  -- noqa: RF02
            from estimates as e
        ) as estimates,
        (
            select list(d order by d.model, d.prompt, d.metric, d.dimension)  -- noqa: RF02
            from {{ ref('disparities') }} as d
        ) as disparities
    from files as header
    anti join kept using (run)
    cross join {{ ref('dataset_summary') }} as summary
),

run_before as (
    select * from kept
    qualify run = max(run) over ()
),

-- Sums differ in their last bits with the order in which threads add them up.
changes as (
    {% for results, (exact, figures) in compared.items() %}
        select 1 as changed
        from (
            select
                unnest(run_before.{{ results }}) as was,
                unnest(this_run.{{ results }}) as now
            from this_run
            cross join run_before
        )
        where
            false
            {% for name in exact.split() %}
                or was.{{ name }} is distinct from now.{{ name }}
            {% endfor %}
            {% for name in figures.split() %}
                or was.{{ name }} is distinct from now.{{ name }} and (
                    isfinite(now.{{ name }})
                    and abs(was.{{ name }} - now.{{ name }}) <= 1e-12 + 1e-9 * abs(now.{{ name }})
                ) is not true
            {% endfor %}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select * from kept
union all by name
select * from this_run
where exists (from changes) or not exists (from run_before)

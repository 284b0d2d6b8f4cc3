with traits as (
    select
        model,
        prompt,
        slice,
        string_agg(factor || ': ' || level, '; ' order by position) as listed
    from {{ ref('slice_traits') }}
    where position <= 3
    group by all
)

select
    model,
    prompt,
    slice,
    coalesce(
        nullif(array_to_string(kept.phrases, '; '), ''), traits.listed, 'nothing stands out'
    ) as description,
    kept.images,
    kept.one_estimate as estimate,
    kept.other_estimate as other,
    kept.difference,
    kept.ci_low,
    kept.ci_high,
    kept.verdict,
    kept.metric,
    kept.position,
    kept.one_observations as observations,
    kept.one_clusters as clusters,
    kept.t is null as is_thin_evidence,
    kept.tests,
    kept.vectors_of,
    kept.is_sure
from {{ ref('kept_slices') }} as kept
left join traits using (model, prompt, slice)
order by kept.series_id, kept.position

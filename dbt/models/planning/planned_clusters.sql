{{ config(materialized='table_function', parameters='asked') }}

with plans as (
    select
        *,
        -- The variance of a cluster's mean, as a share of one image's.
        (1 + correlation * (per_cluster - 1)) / per_cluster as per_image,
        {{ gate_miss('power', 'groups * dimensions') }} as gate_miss,
        t_critical(0.025, 1e9) as z,
        t_critical(gate_miss, 1e9) as z_miss
    from query_table(asked)
),

questions as (
    -- One level against the rest, on the arcsine scale and with the corrections of `contrasts`.
    -- The level is taken to lie on the side of one half, which needs more data than the other.
    select
        *,
        per_image * groups / (groups - 1) / 4 as spread,
        abs(asin(sqrt(rate)) - asin(sqrt(rate + if(rate < 0.5, gap, -gap)))) as distance,
        least(
            0.025 / if(groups = 2, 1, groups),
            {{ false_alarms('groups') }} * if(metrics > 1, 2 / 3, 1) / groups / dimensions
        ) as tail,
        1 - power as miss,
        0 as shift
    from plans
    where gap is not null
    union all by name
    -- Two equally good models, with the margin of `loss_margin`.
    select
        *,
        per_image * disagreement as spread,
        tolerance as distance,
        0.025 as tail,
        gate_miss as miss,
        {{ gate_shift('per_cluster', 'per_cluster') }} as shift
    from plans
    where tolerance is not null
    union all by name
    -- Wilson's bound uses the variance at the limit, and the estimate varies by that at the rate.
    -- With clusters it also takes the larger of two estimates of their correlation, which on
    -- average adds 0.4 of a standard error.
    select
        *,
        sqrt(per_image) * (z * sqrt(required * (1 - required)) + z_miss * sqrt(rate * (1 - rate)))
            as noise,
        pow(noise / (z + z_miss), 2) as spread,
        abs(rate - required) as distance,
        0.025 as tail,
        gate_miss as miss,
        if(per_cluster > 1, 0.4 * noise, 0) as shift
    from plans
    where required is not null
)

select
    greatest(min_clusters, {{ clusters_needed('spread', 'distance', 'tail', 'miss', 'shift') }})
        as clusters
from questions

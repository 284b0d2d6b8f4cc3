with axes as (
    select * from {{ source('parquet', 'axes') }}
    where bins is not null
),

evaluated as (
    select
        attributes.axis,
        attributes.number,
        max(attributes.number) over (partition by attributes.axis) as highest
    from {{ ref('int_attributes') }} as attributes
    inner join {{ ref('int_images') }} using (catalog_row)
    where attributes.number is not null
),

counts as (
    select
        axis,
        highest,
        count(*) as numbers,
        max(number) filter (where number < highest) as second_highest,
        coalesce(min(number) filter (where isfinite(number)), 0) as lowest_finite,
        coalesce(max(number) filter (where isfinite(number)), 0) as highest_finite
    from evaluated
    group by all
),

-- An infinity keeps its place in the order, but no cut lies there.
finite as (
    select
        evaluated.axis,
        least(greatest(evaluated.number, counts.lowest_finite), counts.highest_finite) as number
    from evaluated
    inner join counts using (axis)
),

numbers as (
    select
        axis,
        number,
        row_number() over rising - 1 as place,
        coalesce(lead(number) over rising, number) as next_number
    from finite
    window rising as (partition by axis order by number)
),

wanted as (
    select
        axes.*,
        unnest(range(1, axes.bins + 1)) as position,
        counts.numbers,
        counts.highest,
        counts.second_highest
    from axes
    inner join counts using (axis)
),

quantiles as (
    select
        wanted.*,
        (wanted.numbers - 1) * wanted.position % wanted.bins / wanted.bins as fraction,
        numbers.number + (numbers.next_number - numbers.number) * fraction as quantile
    from wanted
    inner join numbers
        on
            wanted.axis = numbers.axis
            and numbers.place = (wanted.numbers - 1) * wanted.position // wanted.bins
),

-- Each bin ends at the user's cut, or else at the interpolated quantile. A cut on the highest
-- number parts nothing, so it moves below that number, unless another cut is there already.
-- The built-in bins stay as their method defines them.
cuts as (
    select
        axis,
        position,
        names[position] as name,
        count(*) filter (where quantile >= second_highest and quantile < highest)
            over (partition by axis) as cuts_below_highest,
        case
            when position = bins then cast('inf' as double)
            when cuts is not null then cuts[position]
            when
                not is_built_in and quantile = highest and cuts_below_highest = 0
                and isfinite(second_highest)
                then second_highest
            else quantile
        end as up_to,
        format(case when abs(up_to) < 1e6 then '{:,.6g}' else '{:,.0f}' end, up_to) as rounded,
        case
            when cuts is not null then rounded
            else format(case when abs(up_to) < 100 then '{:.3g}' else '{:,.0f}' end, up_to)
        end as brief,
        case position when 1 then low_end when bins then high_end end as end_name
    from quantiles
),

-- Rounding must not give two bins one name.
worded as (
    select
        *,
        case
            when count(distinct rounded) over axis = count(distinct up_to) over axis then rounded
            else cast(up_to as varchar)
        end as words,
        case
            when count(distinct brief) over axis = count(distinct up_to) over axis then brief
            else words
        end as brief_words
    from cuts
    window axis as (partition by axis)
),

ranges as (
    select
        *,
        {% for column, alias in [('words', 'span'), ('brief_words', 'brief_span')] %}
            case
                when position = 1 then 'up to ' || {{ column }}
                when isinf(up_to) then 'over ' || lag({{ column }}) over rising
                else 'over ' || lag({{ column }}) over rising || ' to ' || {{ column }}
            end as {{ alias }},
        {% endfor %}
        lag(up_to, 1, cast('-inf' as double)) over rising as above
    from worded
    window rising as (partition by axis order by position)
)

-- Users' settings and queries name a level, so only its label is rounded further.
select
    axis,
    position,
    coalesce(name, span) as level,
    coalesce(coalesce(name, end_name) || ' (' || brief_span || ')', brief_span) as label,
    above,
    up_to
from ranges

{{ over_people(ref('int_observed_aggregates')) }}

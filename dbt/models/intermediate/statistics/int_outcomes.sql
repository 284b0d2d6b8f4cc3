{{ as_outcomes(ref('observations'), ref('int_metrics')) }}

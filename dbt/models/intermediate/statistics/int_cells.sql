{{ cells(ref('int_aggregates'), ref('int_series')) }}

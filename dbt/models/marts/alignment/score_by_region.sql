{{ score_by(['region']) }}

{{ score_by(['quartile']) }}

{{ score_by(['country']) }}

"""The ways in which a table holds probabilities: wide, long, or in one column."""

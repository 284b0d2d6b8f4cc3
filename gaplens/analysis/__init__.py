"""What SQL is bad at: ranks under resampling, nearest neighbours, and fitting."""

"""What SQL is bad at: ranks under resampling, p-values and nearest neighbours."""

"""What SQL is bad at: nearest neighbours, clustering, and fitting remedies."""

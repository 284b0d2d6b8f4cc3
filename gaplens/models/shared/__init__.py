"""What several kinds of model have in common."""

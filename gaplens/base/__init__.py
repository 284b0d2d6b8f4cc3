"""What all other code needs: errors for bad input, and writes that a crash cannot tear."""

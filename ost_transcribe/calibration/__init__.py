"""Learning a dictionary from recordings of one instrument."""

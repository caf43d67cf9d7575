"""Finding words and phrases in a stored corpus."""

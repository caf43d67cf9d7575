"""Metrics that score results against gold data."""

"""Columns that lists share."""

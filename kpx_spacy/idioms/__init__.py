"""Idioms as words: how they inflect and split, their citation forms, and dictionaries of them."""

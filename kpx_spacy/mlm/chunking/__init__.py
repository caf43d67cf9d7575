"""Multiword units in running text, from a masked model and a few fitted weights."""

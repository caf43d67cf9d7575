"""Choosing a type's contexts, running the model on them, and keeping its answers."""

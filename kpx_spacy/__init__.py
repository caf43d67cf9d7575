"""Idioms, patterns and key phrases from masked language models."""

__version__ = "0.1.0"

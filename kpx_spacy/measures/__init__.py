"""Formulas on NumPy arrays, for single spans and corpus types alike."""

"""Stored tokens as arrays, and the words that they make."""

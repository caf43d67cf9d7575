"""Masked language models: alignment, windows, the forward pass and finetuning. No spaCy."""

"""A corpus as training data: text for finetuning, and labels for the tagger."""

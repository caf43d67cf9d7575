"""Continued masked-word training, which makes a foreground model. `run.finetune` is the entry."""

"""A tokenised corpus: its shards, its word types and its repeats."""

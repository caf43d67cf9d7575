"""From documents to shards of tokens in the store."""

"""The corpus job: read, count, plan, score, store and rank."""

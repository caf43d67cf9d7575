"""N-gram types, their occurrences on disk, and tallies over those."""

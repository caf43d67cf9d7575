"""Where work runs and how much memory it gets: threads, processes, Ray and DuckDB."""

"""Single documents with their chunks and scores, in the formats of `kpx annotate`."""

"""Single documents with their chunks and keyphrases, in the formats of `kpx annotate`."""

"""The output folder: its manifest, its lock and its checked files."""

"""`patterns.tsv`: frames of fixed words around an open slot, such as "between _ and _"."""

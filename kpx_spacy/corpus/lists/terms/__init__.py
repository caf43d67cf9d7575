"""`keyphrases.tsv`: the words and phrases that tell what a corpus is about."""

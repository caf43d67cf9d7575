"""What the lists and their columns are, in a line each."""

TITLES = {"phrases": "Phrases", "keyphrases": "Key phrases", "patterns": "Patterns"}

# Columns that describe a row. All others are part of how it was scored.
DESCRIPTIVE = {
    "rank": "Place in the list",
    "phrase": "The commonest spelling",
    "frequency": "Occurrences in the corpus",
    "distinct": "Occurrences outside repeated text",
    "documents": "Documents that hold it",
    "per_million": "Occurrences per million words",
    "words": "Length in words",
    "is_name": "Whether it holds a name",
    "forms": "The forms that the row unites",
    "parts": "Shorter phrases folded into the row",
    "fillers": "The commonest fillers of the slot",
    "variety": "Different fillers of the slot",
    "slot_width": "The most tokens in the slot",
    "f1": "Occurrences in the corpus",
    "N1": "Words in the corpus",
    "f2": "Occurrences in the background",
    "N2": "Words in the background",
    "range1": "Documents of the corpus that hold it",
    "range2": "Documents of the background that hold it",
    "G2": "Log-likelihood, negative for underuse",
    "log_ratio": "Binary log of the ratio of relative frequencies",
    "log_ratio_low": "Lower end of its confidence interval",
    "log_ratio_high": "Upper end of its confidence interval",
    "conservative_log_ratio": "The log ratio that the counts make sure of",
    "chi_squared": "Pearson's chi-squared",
    "simple_maths": "Ratio of smoothed frequencies per million",
    "tf_idf": "Frequency times inverse document frequency",
    "text_dispersion": "Log-likelihood of the numbers of documents",
    "dp": "Gries's DP: 0 is even, 1 is clumped",
    "kl": "Divergence from the parts' sizes: 0 is even",
    "juilland_d": "Juilland's D: 1 is even, 0 is clumped",
    "carroll_d2": "Carroll's D2: 1 is even, 0 is clumped",
}
SCORING = {
    "score": "What the list is ranked by",
    "cohesion": "How far the rest of it settles each end, for the model",
    "freedom": "How varied the words around it are",
    "exclusivity": "How far one side predicts the other in the corpus",
    "at_edge": "How often it stands at a clause's edge",
    "keyness": "How typical of this corpus it is",
    "phraseness": "How strongly the words form a unit",
    "topicality": "How near it is to the corpus's other key words",
    "spread": "Grows with its neighbours and its documents",
    "neighbours": "Different words beside it",
    "model_keyness": "How much likelier the finetuned model finds it",
    "attraction": "How far one part raises the other's chance",
    "dependence": "What the model learns of one part from the other",
    "contexts": "Occurrences that the model scored",
    "first_cond": "log2 probability of the first word, with the other end visible",
    "first_prior": "log2 probability of the first word, with the other end masked",
    "last_cond": "log2 probability of the last word, with the other end visible",
    "last_prior": "log2 probability of the last word, with the other end masked",
}
MEANINGS = DESCRIPTIVE | SCORING

# What `score` is, by the list's measure.
SCORES = {
    "units": "cohesion × freedom, raised by exclusivity and at_edge, lowered after a determiner",
    "terms": "keyness × topicality × phraseness × spread",
    "frames": "attraction × dependence × log2 distinct",
    "count-frames": "attraction × log2 distinct",
    "pmi": "The bits that an end gains from seeing the other",
    "npmi": "The bits that an end gains from seeing the other, as a share of the most it could",
    "pkl": "The bits that an end gains from seeing the other, times its probability",
}

from tests.oracle import Oracle


def finder(model, docs):
    """A function from a phrase to its occurrences in some sentences, as the oracle takes them."""
    oracles = [Oracle(model, doc) for doc in docs]
    return lambda phrase: [
        (sentence, at)
        for sentence, doc in zip(oracles, docs, strict=True)
        for at in range(len(doc))
        if tuple(token.text for token in doc[at : at + len(phrase)]) == phrase
    ]

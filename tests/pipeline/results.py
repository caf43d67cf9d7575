"""Everything that the components put on a Doc, as one flat dictionary."""

import pytest

COMPONENTS = ["mlm_phraseness", "mlm_keyness", "mlm_chunker"]
TEXTS = [
    "You need to blow off some steam. We cut the red tape.",
    "He got cold feet.",
    "They sail a boat on behalf of the people, and more red tape came.",
]


def results(doc):
    found = {
        "phraseness": doc._.phraseness or [],
        "keyness": doc._.keyness or [],
        "chunk": [(span, span._.chunks_confidence) for span in doc.spans.get("chunks", [])],
    }
    return {
        f"{kind} {span.start_char}-{span.end_char} {span.text}": score
        for kind, scored in found.items()
        for span, score in scored
    }


def assert_same(found, expected):
    """Either may be a Doc or its results."""
    found, expected = (x if isinstance(x, dict) else results(x) for x in (found, expected))
    assert expected
    assert found == pytest.approx(expected, rel=1e-3, abs=1e-5)

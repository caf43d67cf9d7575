"""What the model expects in the place of each word of a span. See docs/patterns.md."""

from collections import deque
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from spacy.tokens import Span, Token

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.blanks import Expectation, Filling, answer_blanks
from kpx_spacy.mlm.defaults import default_model
from kpx_spacy.mlm.engine import Engine, shared_engine
from kpx_spacy.mlm.evidence import members_layout, read_evidence
from kpx_spacy.mlm.probes import MAX_WINDOW
from kpx_spacy.pipeline.sentences import read_words
from kpx_spacy.text.words import Words

# An engine lasts only while it has a user, and a loop over spans should load the model once.
_latest_engine: deque[Engine] = deque(maxlen=1)


def span_slots(
    span: Span | Sequence[Token],
    *,
    model: str | None = None,
    adapter: str | None = None,
    device: str = "auto",
    precision: str = "auto",
) -> pd.DataFrame:
    """A row for each `word` of a span, or of an idiom's `._.members`, indexed by its token.

    surprise: Its bits of surprise, with all other words visible.
    rise: The bits that it gains when the rest is masked too. Above 0, the rest speaks against it.
    choices, expected: How many words the model would consider there, and the likeliest.
    """
    text, members = _members(list(span))
    model = str(model or default_model(text.lang))
    engine = shared_engine(
        model, adapter=adapter, device=device, precision=precision, lang=text.lang
    )
    _latest_engine.append(engine)
    aligner, sentence = engine.aligner, text.sentence[members[:1]]
    alignment = aligner.align(text.sentences(sentence))
    places = (members - text.sentence_bounds[sentence]).tolist()

    fillings = [Filling.of(aligner, alignment, place, place + 1) for place in places]
    answers = answer_blanks(engine, (b for it in fillings for b in (it.open, *it.steps)))
    layout = members_layout([place - places[0] for place in places])
    log_probs = partial(engine.log_probs, alignment)
    [evidence] = read_evidence(layout, np.array(places[:1]), alignment, log_probs)
    rest_visible, rest_masked = np.split(evidence, 2)
    columns = {
        "word": text.forms[text.form[members]],
        "surprise": [filling.surprise(answers) for filling in fillings],
        "rise": rest_masked - rest_visible,
    }
    expected = pd.DataFrame([Expectation.of([answers[it.open]], aligner) for it in fillings])
    return pd.DataFrame(columns).join(expected).set_index(pd.Index(text.token[members], name="i"))


def _members(tokens: list[Token]) -> tuple[Words, np.ndarray]:
    """The words of the tokens' Doc, and the places of those that the tokens belong to."""
    if not all(isinstance(token, Token) and token.doc is tokens[0].doc for token in tokens):
        raise KpxError("Give a Span, such as doc[2:5], or some Tokens of one Doc.")
    if all(token.is_space for token in tokens):
        raise KpxError("The span holds no word.")
    text, chosen = read_words(tokens[0].doc), sorted(token.i for token in tokens)
    members = np.flatnonzero(
        np.searchsorted(chosen, text.token) < np.searchsorted(chosen, text.end_token)
    )
    first, last = members[[0, -1]]
    if text.sentence[first] != text.sentence[last] or last - first >= MAX_WINDOW:
        raise KpxError(f"A span must lie within one sentence, and within {MAX_WINDOW} words.")
    return text, members

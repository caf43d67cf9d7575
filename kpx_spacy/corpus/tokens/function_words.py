"""Words that belong to the grammar around a phrase rather than to the phrase.

Stop lists do not serve here: they also hold the prepositions, particles and light verbs that
idioms are made of. English and German have the closed classes spelt out, so that they need no
tagger; other languages take them from tags where there are any.
"""

import numpy as np

from kpx_spacy.corpus.tokens.memo import remembered
from kpx_spacy.corpus.tokens.shard import Shard

_DETERMINERS = {
    "en": "a an the this these those my your his her its our their whose 's",
    "de": """der die das den dem des ein eine einer einen einem eines dieser diese dieses diesen
        diesem mein meine meiner meinen meinem seine seiner seinen seinem seines ihr ihre ihrer
        ihren ihrem ihres unser unsere unserer unseren unserem""",
}
_CONJUNCTIONS = {"en": "and or but", "de": "und oder aber sondern sowie dass ob weil wenn"}
_PRONOUNS_AND_AUXILIARIES = {
    "en": """that which who what where i you he she it we they me him us them there
        am is are was were be been being has have had do does did will would shall should can
        could may might must ca wo n't 're 've 'll 'd 'm""",
    "de": """was wer wo ich du er sie es wir man mich
        mir uns ihn ihm ihnen sich bin ist sind war waren sei seien wäre wären sein gewesen habe
        hat haben hatte hatten hätte hätten wird werde werden wurde wurden würde würden worden
        kann können konnte konnten könne könnte könnten muss müssen musste mussten müsse soll
        sollen sollte sollten solle will wollen wollte wolle darf dürfen dürfte""",
}
# They open an infinitive, though as prepositions they may close a phrase ("thanks to").
_INFINITIVE_MARKERS = {"en": "to", "de": "zu"}


@remembered
def is_determiner(shard: Shard) -> np.ndarray:
    return _in_class(shard, _DETERMINERS, {"DET"})


@remembered
def is_conjunction(shard: Shard) -> np.ndarray:
    return _in_class(shard, _CONJUNCTIONS, {"CCONJ"})


@remembered
def is_function_word(shard: Shard) -> np.ndarray:
    """A determiner, pronoun, auxiliary or conjunction."""
    is_other = _in_class(shard, _PRONOUNS_AND_AUXILIARIES, {"AUX", "PRON"})
    return is_determiner(shard) | is_conjunction(shard) | is_other


@remembered
def is_infinitive_marker(shard: Shard) -> np.ndarray:
    # Before a noun, German "zu" is a preposition: "zu Hause".
    before_capital = np.roll(shard.where_form(str.istitle), -1)
    return _in_class(shard, _INFINITIVE_MARKERS, set()) & ~before_capital


def _in_class(shard: Shard, spelt_out: dict[str, str], tags: set[str]) -> np.ndarray:
    if shard.lexicon.lang not in spelt_out:
        return shard.where_annotation("pos", tags.__contains__)
    return shard.where_lower(set(spelt_out[shard.lexicon.lang].split()).__contains__)

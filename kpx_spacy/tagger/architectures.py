"""The heads that a config can name. spaCy imports this for every pipeline, so they load late."""

from collections.abc import Sequence
from functools import partial

from spacy.util import registry
from thinc.api import Model

from kpx_spacy.errors import check_choice, check_range

_DEPTHS = (0.33, 0.5, 0.67)


@registry.architectures("kpx.SpanHead.v1")
def build_span_head(
    depths: Sequence[float] = _DEPTHS,
    context_words: int = 0,
    max_words: int = 8,
    width: int = 128,
    lstm: bool = True,
    ranking: str = "none",
    adversarial: float = 0.05,
    learn_rate_factor: float = 1.0,
) -> Model:
    from kpx_spacy.tagger.features import States
    from kpx_spacy.tagger.head_layer import HeadPlan, head_layer
    from kpx_spacy.tagger.heads.span_head import RANKING_LOSSES, SpanHead

    check_choice("ranking", ranking, ["none", *RANKING_LOSSES])
    check_range("width", width, 2)
    build = partial(SpanHead, width=width, lstm=lstm, max_words=max_words)
    plan = HeadPlan(build, States(tuple(depths)), max_words, context_words, ranking != "none")
    return head_layer(plan, learn_rate_factor, ranking=ranking, adversarial=adversarial)


@registry.architectures("kpx.BioHead.v1")
def build_bio_head(
    depths: Sequence[float] = _DEPTHS,
    context_words: int = 0,
    max_words: int = 12,
    width: int = 128,
    lstm: bool = True,
    crf: bool = True,
    adversarial: float = 0.05,
    learn_rate_factor: float = 1.0,
) -> Model:
    from kpx_spacy.tagger.features import States
    from kpx_spacy.tagger.head_layer import HeadPlan, head_layer
    from kpx_spacy.tagger.heads.bio_head import BioHead

    check_range("width", width, 2)
    build = partial(BioHead, width=width, lstm=lstm, crf=crf)
    plan = HeadPlan(build, States(tuple(depths)), max_words, context_words)
    return head_layer(plan, learn_rate_factor, adversarial=adversarial)


@registry.architectures("kpx.LinkHead.v1")
def build_link_head(
    depths: Sequence[float] = _DEPTHS,
    reach: int = 10,
    width: int = 128,
    adversarial: float = 0.05,
    learn_rate_factor: float = 1.0,
) -> Model:
    from kpx_spacy.idioms.grammar import Role
    from kpx_spacy.tagger.features import States
    from kpx_spacy.tagger.head_layer import HeadPlan, head_layer
    from kpx_spacy.tagger.heads.link_head import LinkHead

    check_range("width", width, 2)
    build = partial(LinkHead, width=width, lstm=True, reach=reach, n_roles=len(Role))
    plan = HeadPlan(build, States(tuple(depths)), reach, links=True)
    return head_layer(plan, learn_rate_factor, adversarial=adversarial)


@registry.architectures("kpx.IdiomHead.v1")
def build_idiom_head(
    depths: Sequence[float] = _DEPTHS,
    reach: int = 16,
    width: int = 192,
    adversarial: float = 0.05,
    learn_rate_factor: float = 1.0,
) -> Model:
    return build_link_head(depths, reach, width, adversarial, learn_rate_factor)


@registry.architectures("kpx.AttentionHead.v1")
def build_attention_head(n_layers: int = 3, max_words: int = 5, channels: int = 16) -> Model:
    from kpx_spacy.tagger.features import AttentionBand
    from kpx_spacy.tagger.head_layer import HeadPlan, head_layer
    from kpx_spacy.tagger.heads.attention_head import AttentionHead

    check_range("n_layers", n_layers, 1)
    check_range("channels", channels, 1)
    build = partial(AttentionHead, channels=channels, max_words=max_words)
    return head_layer(HeadPlan(build, AttentionBand(n_layers, max_words - 1), max_words))

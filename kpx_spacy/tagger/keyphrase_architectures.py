"""Published heads for key phrases, and mixes. They load late, like those in `architectures`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import Any

from spacy.util import registry
from thinc.api import Model

from kpx_spacy.errors import KpxError, check_range

_DEPTHS = (0.5, 0.83, 1.0)


def _architecture(head_class: str, **plan_fields: Any) -> Callable[..., Model]:
    """`head_class` is a module of `heads`, and a class in it."""

    def build(
        depths: Sequence[float] = _DEPTHS,
        context_words: int = 256,
        max_words: int = 6,
        width: int = 192,
        adversarial: float = 0.05,
        learn_rate_factor: float = 1.0,
    ) -> Model:
        from kpx_spacy.tagger.features import States
        from kpx_spacy.tagger.head_layer import HeadPlan, head_layer
        from kpx_spacy.tagger.heads.span_head import SpanHead

        check_range("width", width, 2)
        head = resolve_name(f"kpx_spacy.tagger.heads.{head_class}")
        sizes = {"width": width} | ({"max_words": max_words} if issubclass(head, SpanHead) else {})
        reading = States(tuple(depths))
        plan = HeadPlan(partial(head, **sizes), reading, max_words, context_words, **plan_fields)
        return head_layer(plan, learn_rate_factor, adversarial=adversarial)

    return build


for _name, _build in {
    "JointLayer": _architecture("joint_layer_head:JointLayerHead"),
    "Dake": _architecture("dake_head:DakeHead"),
    "Phraseformer": _architecture("phraseformer_head:PhraseformerHead"),
    "Hyper": _architecture("hyper_head:HyperHead", reads_title=True),
    "Sasake": _architecture("sasake_head:SasakeHead", clues=("parse",)),
    "Pointer": _architecture("pointer_head:PointerHead"),
    "Visual": _architecture("visual_head:VisualHead", clues=("layout",), ranks=True),
    "Rivals": _architecture("rivals_head:RivalsHead", ranks=True),
}.items():
    registry.architectures.register(f"kpx.{_name}Head.v1", func=_build)


@registry.architectures("kpx.TntKidHead.v1")
def build_tnt_kid_head(
    depths: Sequence[float] = _DEPTHS,
    context_words: int = 256,
    max_words: int = 6,
    width: int = 192,
    adversarial: float = 0.05,
    learn_rate_factor: float = 1.0,
    pretraining_steps: int = 300,
) -> Model:
    check_range("pretraining_steps", pretraining_steps, 0)
    build = _architecture("tnt_kid_head:TntKidHead")
    layer = build(depths, context_words, max_words, width, adversarial, learn_rate_factor)
    layer.attrs["training"]["pretraining_steps"] = pretraining_steps
    return layer


@registry.architectures("kpx.MixedHead.v1")
def build_mixed_head(heads: dict[str, Any], learn_rate_factor: float = 1.0) -> Model:
    from kpx_spacy.tagger.head_layer import head_layer
    from kpx_spacy.tagger.heads.mixed_head import MixedHead

    if not all(isinstance(head, Model) and "plan" in head.attrs for head in heads.values()):
        raise KpxError("Each entry of `heads` is a head's section, with its @architectures.")
    members = [heads[name].attrs for name in sorted(heads)]
    plans = [member["plan"] for member in members]
    if len({(plan.reading, plan.context_words, plan.max_words) for plan in plans}) != 1:
        raise KpxError("A mix needs heads with the same depths, context_words and max_words.")
    if any(plan.links for plan in plans):
        raise KpxError("A head that links words cannot be mixed.")
    if any(member["learn_rate_factor"] != 1 for member in members):
        raise KpxError("Set learn_rate_factor for the whole mix, not for one of its heads.")
    plan = replace(
        plans[0],
        build=partial(MixedHead, plans=plans),
        ranks=any(plan.ranks for plan in plans),
        clues=tuple(sorted({clue for plan in plans for clue in plan.clues})),
        reads_title=any(plan.reads_title for plan in plans),
    )
    return head_layer(plan, learn_rate_factor, settings=[member["training"] for member in members])

"""Several heads on one pass of the encoder."""

from typing import Any

import torch
from torch import Tensor, nn

from kpx_spacy.tagger.head_layer import HeadPlan
from kpx_spacy.tagger.heads.head import Head, Lesson
from kpx_spacy.tagger.rows import Rows
from kpx_spacy.text.words import Words


class MixedHead(Head):
    """Each member learns alone. A span gets their mean probability, and the surest one's label."""

    def __init__(
        self, n_inputs: int, n_labels: int, *, plans: list[HeadPlan], settings: list[dict[str, Any]]
    ) -> None:
        super().__init__(n_inputs, 1)
        pairs = zip(plans, settings, strict=True)
        self.members: Any = nn.ModuleList(
            plan.build(n_inputs, n_labels, **own) for plan, own in pairs
        )
        self.studies = any(member.studies for member in self.members)

    def study(self, text: Words) -> None:
        for member in self.members:
            if member.studies:
                member.study(text)

    def forward(self, features: Tensor, rows: Rows, lesson: Lesson | None = None) -> Tensor:
        outputs = torch.stack([member(features, rows, lesson) for member in self.members])
        if lesson:
            return outputs.sum()
        probabilities, labels = outputs.unbind(1)
        surest = probabilities.argmax(0, keepdim=True)
        return torch.stack([probabilities.mean(0), labels.gather(0, surest)[0]])

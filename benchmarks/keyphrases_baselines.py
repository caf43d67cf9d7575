"""MDERank and PromptRank candidate by candidate, as their authors' code runs the model.

Those pad every input to 512 pieces. These do not, which makes them about three times as fast on
an abstract.
"""

from collections.abc import Callable

import torch
import transformers
from spacy.tokens import Doc

Procedure = Callable[[Doc], list[float]]
"""Scores the phrases in `doc._.keyphrases` once more."""


def plain_mderank(name: str) -> Procedure:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name)

    @torch.inference_mode()
    def score(doc: Doc, spans: list) -> float:
        inputs = tokenizer(doc.text, truncation=True, return_offsets_mapping=True)
        ids = torch.tensor([inputs.input_ids] * 2)
        for place, (start, end) in enumerate(inputs.offset_mapping):
            if any(span.start_char <= start < end <= span.end_char for span in spans):
                ids[1, place] = tokenizer.mask_token_id
        whole, masked = model(ids).last_hidden_state.mean(dim=1)
        return 1 - float(torch.cosine_similarity(whole, masked, dim=0))

    return lambda doc: [score(doc, keyphrase.spans) for keyphrase in doc._.keyphrases]


def plain_promptrank(name: str) -> Procedure:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.T5ForConditionalGeneration.from_pretrained(name)
    prompt = "This book mainly talks about"
    n_prompt = len(tokenizer.tokenize(prompt))

    @torch.inference_mode()
    def score(doc: Doc, phrase: str) -> float:
        source = tokenizer(f'Book:"{doc.text}"', truncation=True, return_tensors="pt").input_ids
        target = torch.tensor([tokenizer.encode(f"{prompt} {phrase.lower()}")[:-1]])
        target[0, 0] = model.config.decoder_start_token_id
        logits = model(source, decoder_input_ids=target).logits[0, n_prompt - 1 : -1]
        log_probs = logits.log_softmax(-1).gather(1, target[0, n_prompt:, None])
        return float(log_probs.sum()) / len(log_probs) ** 0.6

    return lambda doc: [score(doc, keyphrase.text) for keyphrase in doc._.keyphrases]

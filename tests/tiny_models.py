"""Tiny masked models with random weights, and tokenizers of each kind trained on a few lines."""

import tokenizers
import torch
import transformers
from tokenizers import models, normalizers, pre_tokenizers, processors, trainers

TRAINING_TEXT = [
    "You need to blow off some steam. We cut the red tape, and more red tape came.",
    "It rained. The word is that he got cold feet at the same time as we did.",
    "I cannot stop now, can you? They sail a boat on behalf of the people of the state.",
    "Das Projekt ist ihm ein Dorn im Auge. Sie lebt in Saus und Braus, nach wie vor.",
] * 4 + [
    "abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789 äöüßé .,;:!?'\"()[]<>/&-=+@"
]

ROBERTA_SPECIALS = {
    "cls_token": "<s>",
    "pad_token": "<pad>",
    "sep_token": "</s>",
    "unk_token": "<unk>",
    "mask_token": "<mask>",
}
BERT_SPECIALS = {
    "cls_token": "[CLS]",
    "pad_token": "[PAD]",
    "sep_token": "[SEP]",
    "unk_token": "[UNK]",
    "mask_token": "[MASK]",
}
SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 48,
    "max_position_embeddings": 514,
}
XMOD = {**SIZES, "languages": ["de_CH", "fr_CH", "en_XX"]}
# name: (model type, kind of tokenizer, config)
FAMILIES = {
    "bert": ("bert", "wordpiece", SIZES),
    "distilbert": (
        "distilbert",
        "wordpiece",
        {"dim": 32, "n_layers": 2, "n_heads": 4, "hidden_dim": 48},
    ),
    "roberta": ("roberta", "bpe", SIZES),
    "xlm-roberta": ("xlm-roberta", "unigram", SIZES),
    "xmod": ("xmod", "unigram", XMOD),
    "xmod-pre-norm": (
        "xmod",
        "unigram",
        {**XMOD, "pre_norm": True, "adapter_layer_norm": True, "ln_before_adapter": False},
    ),
    "modernbert": ("modernbert", "bpe", {**SIZES, "cls_token_id": 0, "sep_token_id": 2}),
}


def train_tokenizer(kind):
    specials = BERT_SPECIALS if kind == "wordpiece" else ROBERTA_SPECIALS
    common = {"special_tokens": list(specials.values()), "show_progress": False}
    if kind == "wordpiece":
        # The WordPiece trainer breaks ties at random, so this vocabulary is listed instead.
        words = {word.strip(".,?") for line in TRAINING_TEXT[:3] for word in line.split()}
        letters = set(TRAINING_TEXT[-1]) - {" "}
        pieces = [*specials.values(), *sorted(words | letters | {f"##{c}" for c in letters})]
        vocabulary = {piece: index for index, piece in enumerate(pieces)}
        backend = tokenizers.Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
        backend.normalizer = normalizers.BertNormalizer(lowercase=False)
        backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    elif kind == "bpe":
        backend = tokenizers.Tokenizer(models.BPE())
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(vocab_size=380, initial_alphabet=alphabet, **common)
        backend.train_from_iterator(TRAINING_TEXT, trainer)
    else:
        words = {word.strip(".,?") for line in TRAINING_TEXT[:3] for word in line.split()}
        letters = set(TRAINING_TEXT[-1].replace(" ", "▁"))
        scored = [(piece, 0.0) for piece in specials.values()]
        scored += [(f"▁{word}", -2.0) for word in sorted(words)]
        scored += [(letter, -5.0) for letter in sorted(letters)]
        backend = tokenizers.Tokenizer(models.Unigram(scored, unk_id=3))
        backend.normalizer = normalizers.NFKC()
        backend.pre_tokenizer = pre_tokenizers.Metaspace()
    first, last = (specials["cls_token"], 0), (specials["sep_token"], 2)
    if kind == "bpe":
        backend.post_processor = processors.RobertaProcessing(last, first, add_prefix_space=False)
    else:
        backend.post_processor = processors.BertProcessing(last, first)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **specials)


def save_tiny_model(family, folder, seed=0):
    model_type, kind, sizes = FAMILIES[family]
    tokenizer = train_tokenizer(kind)
    config = transformers.AutoConfig.for_model(
        model_type,
        vocab_size=len(tokenizer),
        pad_token_id=1,
        bos_token_id=0,
        eos_token_id=2,
        **sizes,
    )
    torch.manual_seed(seed)
    model = transformers.AutoModelForMaskedLM.from_config(config)
    return save_with_noise(model, tokenizer, folder)


def save_with_noise(model, tokenizer, folder):
    # At their initial values, zero biases and unit norms would hide a forgotten term.
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(0.15 * torch.randn_like(parameter))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)

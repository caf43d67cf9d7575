"""Finetuning beside the stock `Trainer` recipe: pieces a second, and held-out loss.

    python -m benchmarks.finetune CORPUS [--pieces 10000] [--epochs 1] [--config FILE]

Both train on the same passages. Both are then tested on the same held-out text under the same
masks, once in each recipe's own kind of blocks and masks, so that neither has the home advantage.
"""

import argparse
import random
import tempfile
import time
from contextlib import contextmanager

import numpy as np
import spacy
import torch
import transformers

from benchmarks.samples import written
from benchmarks.table import Row
from kpx_spacy.corpus.tokens.passages import Passages
from kpx_spacy.mlm.alignment import Aligner
from kpx_spacy.mlm.finetune.blocks import pack
from kpx_spacy.mlm.finetune.masking import Masker
from kpx_spacy.mlm.finetune.run import masked_batches, resolve_settings
from kpx_spacy.mlm.finetune.settings import FinetuneSettings
from kpx_spacy.mlm.finetune.training import Training, mean_loss
from kpx_spacy.mlm.loading import load_masked_model, load_tokenizer
from kpx_spacy.readers import CorpusReader
from kpx_spacy.readers.demo import addresses

STOCK_BLOCK_PIECES = 512


def take_pieces(passages, aligner, n_pieces):
    """The next passages of an iterator that hold at least `n_pieces`."""
    taken = []
    for passage in passages:
        taken.append(passage)
        n_pieces -= len(aligner.align([passage]).ids)
        if n_pieces <= 0:
            break
    return taken


@contextmanager
def timed(device):
    """Yields a list that receives the seconds on the clock and of CPU time."""
    seconds, wall, cpu = [], time.perf_counter(), time.process_time()
    yield seconds
    if device != "cpu":
        torch.accelerator.synchronize()
    seconds += [time.perf_counter() - wall, time.process_time() - cpu]


def train_stock(model, passages, tokenizer, settings):
    """transformers' run_mlm.py with the defaults of TrainingArguments."""
    texts = list(map(written, passages))
    ids = [piece for row in tokenizer(texts, verbose=False)["input_ids"] for piece in row]
    starts = range(0, len(ids) - STOCK_BLOCK_PIECES + 1, STOCK_BLOCK_PIECES)
    blocks = [{"input_ids": ids[start : start + STOCK_BLOCK_PIECES]} for start in starts]
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            num_train_epochs=settings.epochs,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
            use_cpu=settings.device == "cpu",
        )
        collator = transformers.DataCollatorForLanguageModeling(tokenizer)
        trainer = transformers.Trainer(model, arguments, collator, train_dataset=blocks)
        trainer.remove_callback(transformers.PrinterCallback)
        with timed(settings.device) as seconds:
            trainer.train()
    return settings.epochs * len(blocks) * STOCK_BLOCK_PIECES, seconds


def train_kpx(model, passages, tokenizer, settings):
    blocks = pack(passages, Aligner(settings.model), settings.block_pieces)
    training = Training(model, blocks, Masker(settings, tokenizer.mask_token_id, len(tokenizer)))
    with timed(settings.device) as seconds:
        n_pieces = sum(training.take_step() for _ in range(training.n_steps))
    return n_pieces, seconds


def held_out_tests(passages, aligner, tokenizer):
    stock = FinetuneSettings(masks="pieces", block_pieces=STOCK_BLOCK_PIECES, batch_size=4)
    return {
        f"loss, {settings.masks} masked": masked_batches(
            pack(passages, aligner, settings.block_pieces),
            Masker(settings, tokenizer.mask_token_id, len(tokenizer)),
            np.random.default_rng(0),
        )
        for settings in (stock, FinetuneSettings())
    }


def rows(n_pieces=6_000):
    """Speed alone, for the table of all timings."""
    settings = resolve_settings(FinetuneSettings.load(None, epochs=1), "en")
    aligner, tokenizer = Aligner(settings.model), load_tokenizer(settings.model)
    passages = take_pieces(iter(Passages(addresses(1961), spacy.blank("en"))), aligner, n_pieces)
    seconds_per_piece = []
    for train in (train_kpx, train_stock):
        model = load_masked_model(settings.model).to(settings.device)
        n_trained, (seconds, _) = train(model, passages, tokenizer, settings)
        seconds_per_piece.append(seconds / n_trained)
    ours, stock = np.multiply(seconds_per_piece, n_pieces)
    yield Row("Finetuning", f"{n_pieces:,} pieces", ours, "`Trainer`", stock)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("--lang", default="en")
    parser.add_argument("--pieces", type=int, default=10_000)
    parser.add_argument("--held-out-pieces", type=int, default=3_000)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--config")
    parser.add_argument("--model")
    parser.add_argument("--precision")
    args = parser.parse_args()
    settings = FinetuneSettings.load(
        args.config, model=args.model, epochs=args.epochs, precision=args.precision
    )
    settings = resolve_settings(settings, args.lang)
    aligner, tokenizer = Aligner(settings.model), load_tokenizer(settings.model)

    passages = list(Passages(CorpusReader(args.corpus), spacy.blank(args.lang)))
    random.Random(0).shuffle(passages)
    remaining = iter(passages)
    held_out = take_pieces(remaining, aligner, args.held_out_pieces)
    training = take_pieces(remaining, aligner, args.pieces)
    tests = held_out_tests(held_out, aligner, tokenizer)

    threads = torch.get_num_threads()
    print(f"{settings.model}, {settings.device}, {threads} threads, kpx in {settings.precision}")
    print("recipe", "pieces", "pieces/s", "pieces/CPU s", *tests, sep="\t")
    for name, train in {"untrained": None, "Trainer": train_stock, "kpx": train_kpx}.items():
        model = load_masked_model(settings.model).to(settings.device)
        if settings.adapter:
            model.base_model.set_default_language(settings.adapter)
        speed = ["", "", ""]
        if train:
            n_pieces, seconds = train(model, training, tokenizer, settings)
            speed = [n_pieces, *(f"{n_pieces / second:.0f}" for second in seconds)]
        losses = [f"{mean_loss(model, batches):.3f}" for batches in tests.values()]
        print(name, *speed, *losses, sep="\t", flush=True)


if __name__ == "__main__":
    main()

"""The paragraph says what each kind of run did, and nothing that it did not."""

from dataclasses import replace

import pytest

from kpx_spacy.mlm.alignment import Sentence
from kpx_spacy.mlm.finetune.run import finetune
from kpx_spacy.mlm.finetune.settings import FinetuneSettings
from kpx_spacy.report.methods import methods_paragraph
from tests.corpus.texts import SPEECHES, varied

NO_MODEL = ["masked language model", "revision", "contexts", "embeddings"]
KEYWORDS = {"lists": ["keyphrases"], "keyness": "llr"}
COUNTED = {"lists": ["phrases"], "phraseness": "log-dice"}


def check(results, said, unsaid):
    paragraph = methods_paragraph(results)
    assert [words for words in said if words not in paragraph] == [], paragraph
    assert [words for words in unsaid if words in paragraph] == [], paragraph


@pytest.mark.parametrize(
    ("settings", "said", "unsaid"),
    [
        (
            {"phraseness": "npmi", "max_contexts": 1, "max_words": 2, "seed": 7},
            ["20 documents", "“npmi”", "in fp32 on", "up to 1 of their contexts (seed 7)"],
            ["background", "embeddings", "No language model"],
        ),
        (
            {"lists": ["keyphrases"]},
            ["Key phrases", "general frequencies", "embeddings gave the topicality"],
            ["contexts", "Phrases (", "background"],
        ),
        (
            KEYWORDS | {"where": ["party=Red"]},
            ["with party=Red", "the remaining documents", "log-likelihood", "No language model"],
            [*NO_MODEL, "general frequencies"],
        ),
        (
            KEYWORDS | {"where": ["party=Red"], "background_where": ["party=Green"]},
            ["background, the documents with party=Green"],
            ["remaining"],
        ),
        (
            COUNTED | {"rank_by": "llr", "background": varied("red tape")},
            ["ranked by log-likelihood", "chosen as for logDice", "48 words in 6 documents"],
            NO_MODEL,
        ),
        (
            COUNTED | {"min_count": 2, "min_words": 2, "max_words": 3, "stop_list": ["rain boat"]},
            ["2 to 3 words", "minimum count 2", "stop list (1)", "case was ignored"],
            [*NO_MODEL, "punctuation"],
        ),
        (
            COUNTED | {"case": "keep", "punctuation": True, "dispersion_by": "party"},
            ["case was kept", "could hold punctuation", "2 values of party"],
            ["stop list"],
        ),
    ],
    ids=["model", "key phrases", "subcorpus", "two subcorpora", "rank by", "filters", "counting"],
)
def test_the_paragraph_follows_the_run(rank, settings, said, unsaid):
    check(rank(SPEECHES, **settings), said, unsaid)


def test_a_frequency_list_is_named_and_repeats_count_in_a_log_likelihood(rank, tmp_path):
    (path := tmp_path / "news.tsv").write_text("word\tfrequency\nrain\t900\nboat\t100\n")
    results = rank([*SPEECHES, replace(SPEECHES[5], id="copy")], background=path, **KEYWORDS)
    said = ["frequency list news.tsv (1,000 words)", "count in the scores of the key phrases"]
    check(results, said, ["no evidence", str(tmp_path)])


def test_idioms_are_said_to_be_found_by_what_found_them(idioms, rank):
    check(idioms, ["found by the shipped idiom head", "not limited in length"], ["dictionary"])
    listed = rank(varied("red tape"), lists=["idioms"], dictionary=["red tape"], max_words=3)
    check(listed, ["by the entries of a dictionary", "up to 3 words"], ["head", "confidence"])


def test_a_finetuned_model_is_described(rank, tiny_model, tmp_path):
    values = {"model": tiny_model(), "device": "cpu", "precision": "fp32", "max_steps": 2}
    texts = varied("red tape", times=200)
    passages = [Sentence(text.split(), [True] * 8) for text in texts]
    training = FinetuneSettings(**values, block_pieces=32, batch_size=4)
    report = finetune(passages, tmp_path / "tuned", training, lang="en")
    settings = {"lists": ["keyphrases"], "max_words": 1, "foreground_model": tmp_path / "tuned"}
    said = ["2 steps", f"{report.loss_after:.3f} after", "foreground model", "changed no rank"]
    check(rank(texts, **settings), said, [str(tmp_path)])

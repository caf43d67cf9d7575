"""The heads' arithmetic, each against a plain way to compute it."""

import re
from itertools import product

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from kpx_spacy.mlm.engine import shared_engine
from kpx_spacy.tagger.features import AttentionBand, FrozenFeatures, States
from kpx_spacy.tagger.heads import crf
from kpx_spacy.tagger.heads.attention_head import AttentionHead
from kpx_spacy.tagger.heads.context import BiLstm, drop
from kpx_spacy.tagger.heads.head import NO_PHRASE, Lesson
from kpx_spacy.tagger.heads.span_head import SpanHead
from kpx_spacy.tagger.rows import MAX_ROW_WORDS, phrase_numbers, plan_rows
from kpx_spacy.text.lexicon import Lexicon
from kpx_spacy.text.words import Words


def text_of(*documents):
    """Each document is a list of sentences, and each of those a string."""
    rows = [
        (word, True, place == 0, number)
        for number, sentences in enumerate(documents)
        for sentence in sentences
        for place, word in enumerate(sentence.split())
    ]
    names = ("text", "space_after", "starts_sentence", "document")
    columns = dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))
    return Words((columns | {"is_punct": np.zeros(len(rows), bool)}).get, Lexicon("en"))


@given(st.lists(st.booleans(), max_size=4), st.integers(0, 99))
def test_the_crf_agrees_with_listing_every_tagging(later_starts, seed):
    starts, rng = np.array([True, *later_starts]), np.random.default_rng(seed)
    emissions, transitions = rng.normal(size=(len(starts), 3)), rng.normal(size=(3, 3))
    weights = {}
    for tags in product(range(3), repeat=len(starts)):
        before = np.where(starts, crf.OUTSIDE, np.roll(tags, 1))
        if (crf.OUTSIDE, crf.INSIDE) not in zip(before, tags, strict=True):
            score = transitions[before, tags].sum() + emissions[range(len(tags)), tags].sum()
            weights["".join("OBI"[tag] for tag in tags)] = np.exp(score)
    total = sum(weights.values())
    spans = [(a, n) for a in range(len(starts)) for n in range(1, len(starts) - a + 1)]
    expected = [
        sum(w for t, w in weights.items() if re.match(f".{{{a}}}BI{{{n - 1}}}(?!I)", t)) / total
        for a, n in spans
    ]
    steps = crf.potentials(torch.tensor(emissions), torch.tensor(transitions), starts)
    assert crf.span_probabilities(steps, *np.array(spans).T).tolist() == pytest.approx(expected)
    tagging = list(weights)[seed % len(weights)]
    loss = crf.negative_log_likelihood(steps, np.array(["OBI".index(tag) for tag in tagging]))
    assert loss.item() == pytest.approx(-np.log(weights[tagging] / total))


@given(st.lists(st.integers(1, 70), min_size=1, max_size=5))
def test_the_lstm_equals_torchs_on_packed_rows(sizes):
    ours, plain = BiLstm(6), torch.nn.LSTM(6, 3, bidirectional=True)
    leftward = {f"{name}_reverse": value for name, value in ours.leftward.state_dict().items()}
    plain.load_state_dict(ours.rightward.state_dict() | leftward)
    words = torch.randn(sum(sizes), 6)
    expected = unpack_sequence(plain(pack_sequence(words.split(sizes), enforce_sorted=False))[0])
    found = ours(words, np.cumsum([0, *sizes]))
    torch.testing.assert_close(found, torch.cat(expected), atol=1e-5, rtol=0)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = drop(torch.ones(20_001, 8), 0.3)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.3] * 8, abs=0.015)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


sentence_sizes = st.lists(st.sampled_from([1, 2, 9, 255, 257, 2500]), min_size=1, max_size=3)


@given(st.lists(sentence_sizes, min_size=1, max_size=2), st.sampled_from([0, 12, 256]))
def test_one_row_answers_for_each_span_of_a_sentence(documents, context_words):
    text = text_of(*(["w " * size for size in sizes] for sizes in documents))
    sentence, found = np.cumsum(text.starts_sentence), []
    for rows in plan_rows(text, range(31, 33), context_words):
        assert np.diff(rows.bounds).max() <= MAX_ROW_WORDS
        assert all(len(set(text.document[row])) == 1 for row in rows.slices)
        found += zip(rows.word[rows.first][rows.is_own], rows.length[rows.is_own], strict=True)
    assert sorted(found) == [
        (first, length)
        for first in range(len(sentence))
        for length in (31, 32)
        if first + length <= len(sentence) and sentence[first] == sentence[first + length - 1]
    ]


@given(st.lists(st.lists(st.sampled_from("aAbc"), min_size=1, max_size=9), min_size=1, max_size=3))
def test_spans_share_a_number_if_they_spell_the_same_in_one_document(documents):
    text = text_of(*([" ".join(words)] for words in documents))
    [rows] = plan_rows(text, range(1, 4), 0)
    spelled = [
        (text.document[first], "".join(text.words[first : first + length]).lower())
        for first, length in zip(rows.first, rows.length, strict=True)
    ]
    numbers = phrase_numbers(rows.spans)
    assert len(set(zip(spelled, numbers, strict=True))) == len(set(spelled)) == len(set(numbers))


@pytest.mark.parametrize("ranking", ["margin", "softmax"])
def test_a_ranking_loss_compares_the_best_occurrences_within_a_document(ranking):
    [rows] = plan_rows(text_of(["a b a c"], ["a b"]), range(1, 2), 0)
    head = SpanHead(4, 1, width=4, lstm=False, max_words=1, ranking=ranking)
    head.logits = lambda *_: torch.tensor([0.5, 1.0, 2.0, 1.5, 7.0, 9.0])
    lesson = Lesson(np.array([0, NO_PHRASE, 0, NO_PHRASE, NO_PHRASE, NO_PHRASE]))
    with_ranking, head.ranking = head.loss(None, rows, lesson), "none"
    expected = {"margin": (0 + 0.5) / 2, "softmax": np.log(np.exp([2, 1, 1.5]).sum()) - 2}
    added = with_ranking - head.loss(None, rows, lesson)
    assert added.item() == pytest.approx(expected[ranking], abs=1e-5)


def test_features_are_what_transformers_computes(tiny_model):
    folder = tiny_model("bert")
    engine = shared_engine(folder, precision="fp32")
    [rows] = plan_rows(text_of(["cold feet"], ["We cut fog tape"]), range(2, 4), 0)
    model = transformers.AutoModel.from_pretrained(folder, attn_implementation="eager").eval()
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(
        "We cut fog tape", return_tensors="pt"
    )
    with torch.no_grad():
        output = model(**inputs, output_hidden_states=True, output_attentions=True)
    pieces = [[1], [2], [3, 4, 5], [6]]

    states = torch.cat([output.hidden_states[layer][0] for layer in (1, 2)], dim=1)
    found = FrozenFeatures(States((0.5, 1.0)))(engine, rows)[2:]
    np.testing.assert_allclose(found, [states[own].mean(0).numpy() for own in pieces], atol=1e-4)

    band = torch.from_numpy(FrozenFeatures(AttentionBand(2, 3))(engine, rows))
    head = AttentionHead(band.shape[1], 1, channels=2, max_words=4)
    [square] = head.squares(band, np.array([3]), np.array([3]))
    maps, expected = torch.cat(output.attentions, dim=1)[0], torch.zeros(8, 4, 4)
    for source, target in product(range(3), repeat=2):
        expected[:, source, target] = maps[:, pieces[source + 1][0], pieces[target + 1]].sum(1)
    torch.testing.assert_close(square, expected, atol=1e-4, rtol=0)


class OnAppleGpu(torch.Tensor):
    """Refuses float64, as MPS does, until it is moved."""

    def cpu(self):
        return self.as_subclass(torch.Tensor)

    def double(self):
        raise TypeError("the MPS framework doesn't support float64")


def test_the_crf_takes_tensors_from_a_device_without_float64():
    tensors, starts = (torch.rand(4, 3), torch.rand(3, 3)), np.arange(4) == 0
    found = crf.potentials(*(tensor.as_subclass(OnAppleGpu) for tensor in tensors), starts)
    torch.testing.assert_close(found, crf.potentials(*tensors, starts))

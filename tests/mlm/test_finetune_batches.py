import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpx_spacy.errors import KpxError
from kpx_spacy.mlm.alignment import Aligner, Sentence
from kpx_spacy.mlm.finetune.blocks import CONTINUES_WORD, STARTS_WORD, UNMASKABLE, Blocks, pack
from kpx_spacy.mlm.finetune.masking import Masker
from kpx_spacy.mlm.finetune.settings import FinetuneSettings
from kpx_spacy.mlm.loading import load_tokenizer

MASK = 4
TEXT = "You need to blow off some extraordinary steam"


def passage(text):
    words = text.split()
    return Sentence(words, [True] * len(words))


def random_blocks(seed, n_blocks=8):
    random = np.random.default_rng(seed)
    roles = random.choice([STARTS_WORD, CONTINUES_WORD], (n_blocks, 64), p=[0.7, 0.3])
    roles[:, [0, -1]], roles[:, 1] = UNMASKABLE, STARTS_WORD
    return Blocks(random.integers(5, 1000, roles.shape), roles)


def mask(blocks, **settings):
    return Masker(FinetuneSettings(**settings), MASK, 1000)(blocks, np.random.default_rng(0))


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_blocks_hold_the_tokenizers_pieces_in_order(tiny_model, family):
    tokenizer = load_tokenizer(tiny_model(family))
    blocks = pack([passage(TEXT), passage("")] * 300, Aligner(tiny_model(family)), 32)
    expected = (tokenizer(TEXT)["input_ids"] * 301)[1:]
    inner = blocks.ids[:, 1:-1].ravel().tolist()
    assert inner == expected[: len(inner)]
    assert len(inner) > 300 * len(tokenizer(TEXT)["input_ids"]) - 30
    assert blocks.ids.shape[1] == 32
    assert (blocks.ids[:, [0, -1]] == [tokenizer.cls_token_id, tokenizer.sep_token_id]).all()
    assert (blocks.roles[np.isin(blocks.ids, tokenizer.all_special_ids)] == UNMASKABLE).all()
    after_unmaskable = blocks.roles[:, 1:][blocks.roles[:, :-1] == UNMASKABLE]
    assert CONTINUES_WORD not in after_unmaskable


def test_roles_mark_each_word_and_spare_unknown_ones(tiny_model):
    aligner = Aligner(tiny_model("bert"))
    blocks = pack([passage("red cat 世 tape")] * 20, aligner, 128)
    assert aligner.pieces(blocks.ids[0, :7]) == ["[CLS]", "red", "c", "##a", "##t", "[UNK]", "tape"]
    assert blocks.roles[0, :7].tolist() == [0, 1, 1, 2, 2, 0, 1]


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_a_literal_mask_is_text(tiny_model, family):
    aligner = Aligner(tiny_model(family))
    assert aligner.mask_id not in pack([passage("a [MASK] or <mask>")] * 9, aligner, 128).ids


@pytest.mark.parametrize("passages", [[], [passage("")], [passage("red tape")]])
def test_too_little_text_is_refused(tiny_model, passages):
    with pytest.raises(KpxError, match="too little text"):
        pack(passages, Aligner(tiny_model()), 128)


@pytest.mark.parametrize(("share", "n_held_out"), [(0.001, 1), (0.25, 2), (0.999, 7)])
def test_the_split_puts_each_block_on_one_side(share, n_held_out):
    blocks = random_blocks(0)
    training, held_out = blocks.split(share, np.random.default_rng(0))
    assert len(held_out) == n_held_out
    assert sorted(training.ids.tolist() + held_out.ids.tolist()) == sorted(blocks.ids.tolist())


@given(seed=st.integers(0, 1000), max_span_words=st.integers(1, 6))
def test_span_masks_cover_whole_words_and_nothing_else(seed, max_span_words):
    blocks = random_blocks(seed)
    batch = mask(blocks, max_span_words=max_span_words)
    is_masked, roles = batch.blocks[0].ravel() == MASK, blocks.roles.ravel()
    assert np.flatnonzero(is_masked).tolist() == batch.positions.tolist()
    assert (batch.targets == blocks.ids.ravel()[is_masked]).all()
    assert not is_masked[roles == UNMASKABLE].any()
    continuing = np.flatnonzero(roles == CONTINUES_WORD)
    assert (is_masked[continuing] == is_masked[continuing - 1]).all()
    assert 0.15 <= is_masked[roles != UNMASKABLE].mean() < 0.19


def test_spans_put_masked_words_next_to_each_other():
    blocks = random_blocks(0, 200)

    def chance_that_the_next_word_is_masked(max_span_words):
        ids = mask(blocks, max_span_words=max_span_words).blocks[0]
        is_masked = ids[blocks.roles == STARTS_WORD] == MASK
        return is_masked[1:][is_masked[:-1]].mean()

    assert chance_that_the_next_word_is_masked(1) == pytest.approx(0.15, abs=0.03)
    assert chance_that_the_next_word_is_masked(6) == pytest.approx(0.5 + 0.5 * 0.15, abs=0.04)


def test_piece_masks_follow_berts_recipe():
    batch = mask(random_blocks(0, 500), masks="pieces")
    shown = batch.blocks[0].ravel()[batch.positions]
    assert len(shown) == pytest.approx(0.15 * 500 * 62, abs=1)
    assert (shown == MASK).mean() == pytest.approx(0.8, abs=0.02)
    assert (shown == batch.targets).mean() == pytest.approx(0.1, abs=0.02)

import json
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy
from spacy.tokens import Doc

from kpx_spacy import Document, KpxError, Results
from kpx_spacy.compute.budget import Budget, within
from tests.corpus.texts import SPEECHES, varied

COUNTS = {"phraseness": "count-pmi", "min_count": 1}
CORPORA = {
    "en": [
        "A state-of-the-art café. The State-of-the-Art won't do, a well - known art.",
        unicodedata.normalize("NFD", "A well-known café won't do. A well-known café won't do."),
    ],
    "de": ["Auf jeden Fall geht der Weg weg. Das ist auf jeden Fall der Weg. Haben Sie es? Ja."],
    "zh": ["机器学习改变世界。我们研究机器学习。"],
}


@pytest.mark.parametrize("lang", CORPORA)
def test_each_row_has_as_many_lines_as_its_frequency(rank, lang):
    results = rank(CORPORA[lang], lang=lang, max_words=3, **COUNTS)
    assert results.phrases["frequency"].max() > 1
    for row in results.phrases.query("frequency > 1 or rank % 3 == 0").itertuples():
        assert len(results.kwic(row.phrase)) == row.frequency, row.phrase
        if lang != "de":
            assert results.kwic(row.phrase, by="form").equals(results.kwic(row.phrase))


def test_german_case_counts_except_at_the_start_of_a_sentence(rank):
    results = rank(CORPORA["de"], lang="de", **COUNTS)
    found = {text: len(results.kwic(text, by="form")) for text in ("auf jeden Fall", "Weg", "weg")}
    assert found == {"auf jeden Fall": 2, "Weg": 2, "weg": 1}
    assert results.kwic("Haben Sie", by="form")["match"].tolist() == ["Haben Sie"]


def test_lines_come_in_order_with_the_context_of_their_own_document(rank, small_shards):
    texts = [Document(f"d{n}", text) for n, text in enumerate(varied("red tape", times=20))]
    results = rank(texts, **COUNTS)
    assert len(results.corpus.files) > 1
    for lines in (results.kwic("Red  tape"), results.kwic("red _", gap=1)):
        assert lines["document"].tolist() == [text.id for text in texts]
        whole = lines["left"] + " " + lines["match"] + " " + lines["right"]
        assert whole.tolist() == [text.content for text in texts]
    assert results.kwic("red tape", width=8)["left"].str.len().between(1, 8).all()


def test_lemmas_unite_forms_and_gaps_reach_a_split_idiom(rank):
    vocab = spacy.blank("de").vocab
    texts = [
        "Er spielt eine Rolle",
        "Wir spielten eine Rolle",
        "Es spielt , klar , eine große Rolle",
    ]
    docs = [
        Doc(vocab, text.split(), lemmas=re.sub(r"spielt\w*", "spielen", text).split())
        for text in texts
    ]
    results = rank(docs, lang="de", group_by="lemma", **COUNTS)
    assert results.phrases.set_index("phrase").loc["spielt eine Rolle", "frequency"] == 2
    assert results.kwic("spielt eine Rolle")["document"].tolist() == ["1", "2"]
    assert results.kwic("spielt eine Rolle", by="form")["document"].tolist() == ["1"]
    assert len(results.kwic("spielen _ Rolle", by="lemma")) == 2
    assert len(results.kwic("spielen Rolle", by="lemma", gap=2)) == 2
    assert len(results.kwic("spielen Rolle", by="lemma", gap=3)) == 3


def test_a_row_of_patterns_and_of_key_phrases(rank):
    fillers = ["cats", "old dogs", "boats", "long days", "rivers", "trees", "well-known men"]
    texts = varied(*(f"between {filler} and" for filler in fillers), times=1) + varied(
        "x", times=60
    )
    results = rank(texts, lists=["keyphrases", "patterns"], min_count=4)
    assert results.patterns["phrase"].str.startswith("between _ and").any()
    for name in ("patterns", "keyphrases"):
        for row in results.table(name).head(5).itertuples():
            assert len(results.kwic(row.phrase, list_name=name)) == row.frequency
    assert len(results.kwic("between _ and", by="form")) == 4
    assert len(results.kwic("between _ men", by="form")) == 1


@pytest.fixture(scope="module")
def two_words(counts_only):
    return counts_only(["red tape"])


@pytest.mark.parametrize(
    ("phrase", "options", "message"),
    [
        (" ", {}, "empty"),
        ("red tape", {"by": "stem"}, "form, lemma"),
        ("red tape", {"gap": -1}, "at least 0"),
        ("red tape", {"list_name": "patterns"}, "made no patterns"),
        ("red tape", {"rank": 2}, "no such row"),
        ("red tape", {"rank": 1, "any_order": True}, "one kind"),
        ("red _NOUN", {}, "needs tags"),
        ("red _NN", {}, "Unknown tag 'NN'"),
        ("* _ *", {}, "everywhere"),
        ("a b c d e", {"any_order": True}, "at most four"),
        ("a*" * 30, {}, "20 wildcards"),
        ("red " * 300, {}, "1,000 characters"),
        ("red tape", {"sort": "up"}, "left, right, match"),
        ("red tape", {"sample": 0}, "at least 1"),
        ("red tape", {"width": -1}, "width"),
        ("red tape", {"where": "party=Green"}, "No document has a field 'party'"),
        ("red tape", {"background": True}, "has no lines"),
    ],
)
def test_a_bad_query_names_its_cause(two_words, phrase, options, message):
    with pytest.raises(KpxError, match=message):
        two_words.kwic(phrase, **options)


@pytest.mark.parametrize(("sort", "step"), [("left", -1), ("right", 1), ("match", 1)])
def test_lines_are_sorted_by_the_words_beside_the_match(speeches, sort, step):
    def key(text):
        return re.findall(r"\w+", text.lower())[::step][:4]

    lines = speeches.kwic("s*", width=200)
    expected = lines.sort_values(sort, key=lambda texts: texts.map(key), kind="stable")
    assert speeches.kwic("s*", width=200, sort=sort).equals(expected.reset_index(drop=True))
    assert not expected.index.is_monotonic_increasing


def test_case_and_accents_do_not_scatter_sorted_lines(counts_only):
    words = ["Äpfel", "Apfelsaft", "arm", "Baum", "weiß", "Weisung", "Zoo"]
    results = counts_only([f"Da {word}" for word in reversed(words)], lang="de")
    assert results.kwic("da", sort="right")["right"].tolist() == words


def test_a_sample_depends_on_its_seed_alone(speeches):
    def drawn(**options):
        return list(speeches.kwic("s*", width=200, **options).itertuples(index=False))

    everything, sample = drawn(), drawn(sample=20, seed=1)
    rest = iter(everything)
    assert len(sample) == 20 and all(line in rest for line in sample)
    assert sample == drawn(sample=20, seed=1) != drawn(sample=20, seed=2)
    assert sorted(drawn(sample=20, seed=1, sort="left")) == sorted(sample)
    assert drawn(sample=10**12) == everything


@pytest.mark.parametrize("phrase", ["s*", "some more"])
@pytest.mark.parametrize("where", [["party=green"], ["party=Red", "year>=2000"]])
def test_metadata_chooses_the_documents(speeches, phrase, where):
    chosen = [
        text.id
        for text in SPEECHES
        if text.meta["party"].lower() == where[0][6:].lower()
        and (len(where) == 1 or text.meta["date"] >= "2000")
    ]
    lines = speeches.kwic(phrase)
    expected = lines[lines["document"].isin(chosen)].reset_index(drop=True)
    assert 0 < len(expected) < len(lines)
    assert speeches.kwic(phrase, where=where).equals(expected)


def test_pages_are_plain_data_and_add_up_to_all_lines(speeches):
    lines = speeches.kwic("boat|sail", sort="left")
    pages = [speeches.lines("boat|sail", sort="left", offset=n * 70, limit=70) for n in range(9)]
    records = [line for page in json.loads(json.dumps(pages)) for line in page["lines"]]
    assert [{name: line[name] for name in lines} for line in records] == lines.to_dict("records")
    assert (pages[0]["total"], pages[0]["documents"]) == (len(lines), lines["document"].nunique())
    texts = {text.id: text for text in SPEECHES}
    for line in records:
        before, after = " " * line["space_before"], " " * line["space_after"]
        text = texts[line["document"]]
        assert line["left"] + before + line["match"] + after + line["right"] in text.content
        assert line["meta"] == text.meta


def test_lines_mark_the_members_of_a_match_and_not_its_gap(counts_only):
    results = counts_only(["So take it, please, very seriously.", "We take seriously."])
    first, second = results.lines("take seriously", gap=3)["lines"]
    assert first["parts"] == ["take", " it, please, very ", "seriously"]
    assert second["parts"] == ["take seriously"]

    path = results.occurrences_file("phrases")
    gapped = {"rank": [1], "start": [0], "end": [8], "members": pa.array([0b10010011], pa.uint64())}
    pq.write_table(pa.table(gapped), path)
    (line,) = results.lines(results.phrases["phrase"][0])["lines"]
    assert line["parts"] == ["So take", " it, ", "please", ", very ", "seriously"]


def test_a_row_has_as_many_lines_in_the_background_as_f2(rank):
    corpus = [
        Document("a", "Auf jeden Fall geht der Weg weiter. Sein Weg ist schön."),
        Document("b", "Weg ist er auf jeden Fall. Der Weg ist weg, und der Weg ist alt. Weg da!"),
    ]
    options = {"lists": ["keyphrases"], "keyness": "llr", "min_count": 1}
    results = rank(corpus, lang="de", where=["id=a"], **options)
    assert results.keyphrases["f2"].max() > 1
    for row in results.keyphrases.itertuples():
        assert len(results.kwic(row.phrase, rank=row.rank, background=True)) == row.f2, row.phrase
    assert results.kwic("ist w*", background=True)["document"].tolist() == ["b"]
    assert results.kwic("ist w*").empty


def test_threads_share_an_index_that_has_room_for_one_shard(speeches):
    def ask(results, phrase):
        return results.lines(phrase, sort="right"), results.collocates(phrase).to_dict()

    with within(Budget(memory=100 * len(speeches.corpus.shard(0)) + 100)):
        cramped = Results(speeches.out)
        cramped.fields()
    phrases = ["s* *", "boat", "some more", "*ime|rain"]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(ask, [cramped] * 4, phrases))
    assert answers == [ask(speeches, phrase) for phrase in phrases]
    assert len(cramped._finder.corpus.index._kept) < len(speeches.corpus.files)

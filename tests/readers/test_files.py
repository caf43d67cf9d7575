import gzip
import io
import json
import os
import shutil
import tracemalloc
import zipfile
from contextlib import closing

import pytest

from kpx_spacy.compute.workers import Processes
from kpx_spacy.errors import KpxError
from kpx_spacy.readers import CorpusReader, source
from kpx_spacy.readers.decoding import SAMPLE_BYTES


@pytest.fixture
def folder(save):
    for name in ["b/part 10.txt", "b/part 2.TXT", "b/Cafe\u0301/x.txt", "a.txt", ".hidden.txt"]:
        save(f"corpus/{name}", "Some words.")
    save("corpus/.git/notes.txt", "No.")
    save("corpus/~$lock.docx", b"\0")
    save("corpus/README.md", "About these texts.")
    save("corpus/scan.png", b"PNG")
    save("corpus/index.csv", "file,title\na.txt,The first of all the texts\n")
    save("corpus/out/store/manifest.json", '{"kpx_format": 1}')
    save("corpus/out/report.html", "<p>Results</p>")
    return save("corpus/r.jsonl", '{"id": 7, "text": "More."}\n{"text": "Last."}').parent


def test_a_folder_is_read_in_natural_order_with_relative_names(folder):
    assert [(d.id, d.meta["folder"]) for d in CorpusReader(folder)] == [
        ("a.txt", "."),
        ("b/Café/x.txt", "b/Café"),
        ("b/part 2.TXT", "b"),
        ("b/part 10.txt", "b"),
        ("r.jsonl#7", "."),
        ("r.jsonl#2", "."),
    ]


def test_every_pass_and_every_copy_gives_the_same(folder, tmp_path):
    reader = CorpusReader(folder)
    first, log = list(reader), reader.log
    assert list(reader) == first == list(CorpusReader(shutil.copytree(folder, tmp_path / "copy")))
    assert reader.log == log


def test_files_passed_over_are_named(folder):
    reader = CorpusReader(folder)
    list(reader)
    names = ["index.csv", "out", "README.md", "scan.png"]
    assert [entry.file for entry in reader.log.passed_over] == [str(folder / n) for n in names]
    assert reader.log.lines(limit=1)[::2] == ["Passed over 4 files:", "  and 3 more"]


def test_an_archive_reads_like_its_folder(folder, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed", "zip", folder)
    ids = [document.id for document in CorpusReader(archive)]
    assert ids == [f"packed.zip/{document.id}" for document in CorpusReader(folder)]


def test_an_archive_of_one_file_keeps_its_ids(tmp_path):
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        archive.writestr("c.csv", "id,text\nfirst,Some words.\n")
    assert [document.id for document in CorpusReader(tmp_path / "c.zip")] == ["first"]


def test_several_paths_keep_distinct_ids(save):
    paths = [save("b/x.txt", "One."), save("a/x.txt", "Two.").parent]
    assert [document.id for document in CorpusReader(paths)] == ["b/x.txt", "a/x.txt"]


def test_a_link_back_up_is_not_followed_for_ever(save):
    folder = save("c/a.txt", "One.").parent
    (folder / "loop").symlink_to(folder)
    assert len(list(CorpusReader(folder))) == 1


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("Grüße.".encode())))
    reader = CorpusReader("-")
    assert [d.content for d in reader] == [d.content for d in reader] == ["Grüße."]


def test_paths_that_hold_no_corpus(tmp_path, save):
    os.mkfifo(tmp_path / "pipe")
    for path, message in [
        (tmp_path / "missing", "no file or folder"),
        (tmp_path / "pipe", "cannot be read twice"),
        (save("scans/a.png", b"PNG"), r"reads no \.png files"),
        (tmp_path / "scans", r"(?s)Found no text.*a\.png"),
        (save("empty.txt", " \n"), "Found no text"),
    ]:
        with pytest.raises(KpxError, match=message):
            list(CorpusReader(path))


BROKEN_SUFFIXES = ["txt.gz", "txt.bz2", "txt.xz", "txt.zst", "zip", "xlsx", "docx", "parquet"]


@pytest.mark.parametrize(
    "suffix", [*BROKEN_SUFFIXES, "spacy", "xml", "pdf", "epub", "odt", "rtf", "srt", "vtt"]
)
def test_a_broken_file_stops_the_run_or_is_skipped(save, suffix):
    save("c/good.txt", "Good.")
    path = save(f"c/bad.{suffix}", b"not what the name says")
    with pytest.raises(KpxError, match=rf"bad\.{suffix}.*--skip-bad"):
        list(CorpusReader(path.parent))
    reader = CorpusReader(path.parent, skip_bad=True)
    assert [document.content for document in reader] == ["Good."]
    assert [record.file for record in reader.log.skipped] == [str(path)]


def test_a_cut_off_download_is_not_taken_for_the_whole(read):
    with pytest.raises(KpxError, match="cannot be read to its end"):
        read("c.jsonl.gz", gzip.compress(b'{"text": "Words."}\n' * 1000)[:-12])


def test_one_piece_has_a_size_limit(read, monkeypatch):
    monkeypatch.setattr(source, "MAX_RECORD_SIZE", 1000)
    with pytest.raises(KpxError, match="in one piece"):
        read("c.txt.gz", gzip.compress(b"word\n" * 1000))


@pytest.mark.parametrize("text", ["Größe", "café", "«ça»", "€ 5", "„groß“ – ja", "l’œuvre…"])
def test_short_windows_files(read, text):
    documents, log = read("c.txt", text.encode("cp1252"))
    assert documents[0].content == text
    assert "cp1252" in log.lines()[0]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("mac-roman", "Schöne Grüße aus Köln, wo die Bäume früher blühen als üblich."),
        ("cp850", "Schöne Grüße aus Köln, wo die Bäume früher blühen als üblich."),
        ("cp1250", "Včeraj smo šli čez reko, ker je bil most že odprt za pešce in čolne."),
        ("cp1251", "Это был обычный день, и никто не ждал перемен."),
        ("cp1254", "Dün akşam şehrin ışıkları sönünce çocuklar dışarı çıktı."),
        ("gbk", "机器学习改变世界，我们的生活也在改变。"),
        ("utf-16-le", "No mark at the start."),
    ],
)
def test_other_encodings_are_recognised(texts, encoding, text):
    assert texts("c.txt", text.encode(encoding)) == [text]


@pytest.mark.parametrize(
    ("declared", "encoding"), [("iso-8859-15", "iso-8859-15"), ("iso-8859-1", "cp1252")]
)
def test_a_page_is_read_as_a_browser_would(texts, declared, encoding):
    page = f'<meta charset="{declared}"><p>Un œuf à 5 €'
    assert texts("c.html", page.encode(encoding)) == ["Un œuf à 5 €"]


@pytest.mark.parametrize("encoding", ["windows-1250", "utf-8"])
def test_a_declaration_holds_beyond_the_sample(texts, encoding):
    text = "word " * (SAMPLE_BYTES // 4) + "čez"
    assert texts("c.html", f'<meta charset="{encoding}"><p>{text}'.encode(encoding)) == [text]


def test_a_page_without_a_declaration_is_read_like_text(texts):
    assert texts("c.html", "<p>Add ½ cup".encode("cp1252")) == ["Add ½ cup"]


@pytest.mark.parametrize("sign", ["£5", "then.\xa0 So", "20°C", "co\xadoperate", "½", "naïve"])
def test_english_with_a_few_signs_is_windows_1252(texts, sign):
    text = " ".join([f"The members of the council said {sign} when they met in the hall."] * 15)
    assert texts("c.txt", text.encode("cp1252")) == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "mac-roman"])
def test_a_named_encoding_spares_unicode_files(texts, encoding):
    assert texts("c.txt", "Die Größe".encode(encoding), encoding="mac-roman") == ["Die Größe"]


def test_an_encoding_can_be_named(texts):
    assert texts("c.txt", "Mäuse".encode("cp500"), encoding="cp500") == ["Mäuse"]
    with pytest.raises(KpxError, match="--encoding"):
        texts("c.txt", bytes(range(8)) * 100)
    with pytest.raises(KpxError, match="Unknown encoding 'ansi-1'"):
        texts("c.txt", "Mäuse", encoding="ansi-1")


def test_one_bad_byte_spoils_one_record(read):
    good = '{"text": "Schöne Grüße aus Köln."}\n'.encode()
    documents, log = read("c.jsonl", good + b'{"text": "K\xf6ln"}\n' + good, skip_bad=True)
    assert [document.content for document in documents] == ["Schöne Grüße aus Köln."] * 2
    assert [record.line for record in log.skipped] == [2]


@pytest.mark.parametrize(
    ("encoding", "n_before"), [("utf-8", 1), ("utf-16", SAMPLE_BYTES // 2 + 2)]
)
def test_a_character_across_the_end_of_the_sample(texts, encoding, n_before):
    text = ("word " * SAMPLE_BYTES)[: SAMPLE_BYTES - n_before] + "😀 end"
    assert texts("c.txt", text.encode(encoding)) == [text]


@pytest.mark.parametrize("name", ["c.jsonl", "c.csv"])
def test_memory_does_not_grow_with_the_file(save, name):
    text = "Schöne Grüße. " * 200
    line = json.dumps({"text": text}, ensure_ascii=False) if name == "c.jsonl" else text

    def peak(n_records):
        path = save(name, ("text\n" if name == "c.csv" else "") + f"{line}\n" * n_records)
        tracemalloc.start()
        try:
            assert sum(1 for _ in CorpusReader(path)) == n_records
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(5000) < 1.2 * peak(500)


def test_workers_parse_a_folder_as_this_process_does(save, monkeypatch):
    monkeypatch.setattr("kpx_spacy.readers.reader._TASK_FILES", 2)
    for number in range(12):
        page = f"<html><nav>Home</nav><p>Page {number} [Applause] ends.</p></html>"
        folder = save(f"corpus/{number}.{'xml' if number == 5 else 'html'}", page).parent
    save("corpus/7.txt", "Plain text.")

    def spread(setup, tasks):
        with closing(Processes(setup, 2, threads=1)) as processes:
            yield from processes.map(tasks)

    plain, parallel = CorpusReader(folder), CorpusReader(folder, spread=spread)
    assert list(parallel) == list(plain)
    assert parallel.log == plain.log
    assert parallel.log.left_out["transcript asides"] == 11
    save("corpus/6.xml", "<TEI><text>")
    with pytest.raises(KpxError, match=r"6\.xml.*not well-formed"):
        list(parallel)


@pytest.mark.parametrize(
    ("encodings", "text"),
    [
        ("cp866 cp855 mac-cyrillic iso8859-5", "Старая мельница стояла у реки. Там было тихо."),
        ("koi8-u cp1125", "Старий млин стояв біля річки, і їхні діти гралися там, бо це є звичай."),
        ("cp737 cp869 iso8859-7", "Ο παλιός μύλος ήταν δίπλα στο ποτάμι και τα παιδιά έπαιζαν."),
        ("cp852 mac-latin2", "Starý mlýn stál u řeky a děti si tam každý večer šťastně hrály."),
        ("iso2022_jp euc-jp", "古い水車小屋は川のそばにありました。"),
    ],
)
def test_dos_mac_and_iso_encodings_are_recognised(texts, encodings, text):
    for encoding in encodings.split():
        assert texts("c.txt", text.encode(encoding)) == [text]


@pytest.mark.parametrize(
    ("encoding", "last"),
    [("cp1252", "A naïve plan."), ("utf-8", "A naïve plan."), ("cp1251", "Мельница стоит у реки.")],
)
def test_the_first_accent_may_come_late(texts, encoding, last):
    table = "text\n" + f"{'The wheel turns. ' * 1000}\n" * 130 + last
    assert texts("c.csv", table.encode(encoding))[-1] == last


def test_one_bad_byte_spoils_one_line_of_plain_text(read):
    data = "Schöne Grüße.\n".encode() + b"K\xf6ln\n" + "Tschüß.".encode()
    documents, log = read("c.txt", data, skip_bad=True)
    assert documents[0].content.split() == ["Schöne", "Grüße.", "Tschüß."]
    assert [record.line for record in log.skipped] == [2]

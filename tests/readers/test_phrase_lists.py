import pytest

from kpx_spacy.errors import KpxError
from kpx_spacy.readers.phrase_lists import read_phrase_list

PHRASES = ["énergie éolienne", "first come, first served", "null", 'the "grid"']


def lines(template, header=""):
    rows = (template.format(p, quoted='"' + p.replace('"', '""') + '"') for p in PHRASES)
    return header + "\r\n".join(rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("gold.txt", lines("{}")),
        ("gold.txt", lines(" {} \r\n", "\nPhrase\n")),
        ("gold.txt", lines("{}\tSpecific_Term")),
        ("gold.tsv", lines("{}")),
        ("gold.tsv", lines("{}\tterm")),
        ("gold.tsv", lines("7\t{}", "id\tTERM\n")),
        ("gold.CSV", lines("{quoted}")),
        ("gold.csv", lines("{}")),
        ("gold.csv", lines("{quoted},3", "Our list\n\nterms,count\n")),
        ("gold.csv", lines("{quoted};3\n;", "Our list;\nkeyphrase;count\n")),
    ],
)
def test_a_list_as_users_save_it(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_phrase_list(tmp_path / name) == PHRASES


def test_a_phrase_that_could_be_a_header_is_kept_further_down(tmp_path):
    (tmp_path / "gold.tsv").write_text("rate\tA\nterm\tB\n")
    assert read_phrase_list(tmp_path / "gold.tsv") == ["rate", "term"]


def test_a_plain_list_loses_no_phrase_to_a_supposed_header(tmp_path):
    def read(text):
        (tmp_path / "gold.txt").write_text(text)
        return read_phrase_list(tmp_path / "gold.txt")

    phrases = ["wind farm", "gene", "expression", "red tape"]
    assert read("\n".join(phrases)) == phrases
    assert read("Our list\nphrase\nred tape") == ["red tape"]
    assert read("Our list\n\nPhrase\nRed tape") == ["Red tape"]
    with pytest.raises(KpxError, match="line 3: 'Expression' could be a phrase"):
        read("\n".join(phrases).title())


def test_what_is_no_list_is_refused(tmp_path):
    (tmp_path / "gold.csv").write_text('a,1\n"b,2\nc,3\n')
    (tmp_path / "gold.json").write_text('["a"]')
    faults = {"gold.csv": "line 2: a quotation", "gold.json": "not a list", "": "single file"}
    for name, message in faults.items():
        with pytest.raises(KpxError, match=message):
            read_phrase_list(tmp_path / name)

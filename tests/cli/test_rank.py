from typer.testing import CliRunner

from kpx_spacy.cli import app


def test_the_lists_are_printed_and_the_terminal_obeys_none_of_the_text(tiny_model, tmp_path):
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text('{"text": "Cut the red tape. A clear\\u001bcscreen works."}')
    arguments = ["rank", corpus, "--out", tmp_path / "out", "--lang", "en", "--model", tiny_model()]
    result = CliRunner().invoke(app, [*map(str, arguments), "--lists", "phrases, keyphrases"])
    assert result.exit_code == 0
    assert "red tape" in result.output
    assert "clear cscreen" in result.output
    assert "\x1b" not in result.output
    assert {path.stem for path in (tmp_path / "out").glob("*.tsv")} == {"phrases", "keyphrases"}

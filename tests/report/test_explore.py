"""The server answers its own page, on this computer, about this run."""

import http.client
import json
import socket
from urllib.parse import urlsplit

import pytest

from kpx_spacy import KpxError, rank_corpus
from kpx_spacy.report.explore import Explorer
from tests.corpus.texts import varied
from tests.report.serving import served

COUNTS = {"lang": "en", "phraseness": "count-pmi", "lists": ["phrases"], "min_count": 3}
ACCEPT = {"changes": [{"list": "phrases", "phrase": "red tape", "decision": "accept"}]}
QUESTIONS = ["lines", "collocates", "table", "slots", "decisions", "glossary"]


def ask(link, path, body=None, token=None, **headers):
    """The status and the text of an answer. The path is sent as it is."""
    parts = urlsplit(link)
    token = parts.query.removeprefix("token=") if token is None else token
    connection = http.client.HTTPConnection(parts.hostname, parts.port)
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    connection.request("GET" if body is None else "POST", path, body and json.dumps(body), headers)
    with connection.getresponse() as answer:
        return answer.status, answer.read().decode()


@pytest.fixture(scope="module")
def link(results):
    with served(results.out) as link:
        yield link


def test_the_printed_link_opens_the_page_and_a_query_gets_its_lines(link, results):
    status, page = ask(link, f"/?{urlsplit(link).query}", token="")
    assert status == 200 and "red tape" in page and str(results.out.parent) not in page
    answer = json.loads(ask(link, "/api/lines", {"phrase": "red t*"})[1])
    assert answer["total"] == len(results.kwic("red t*")) > 0


@pytest.mark.parametrize(
    "sent",
    [
        {"token": ""},
        {"token": "wrong é"},
        {"Host": "example.org"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_stranger_gets_nothing_and_changes_nothing(link, results, sent):
    answers = [ask(link, f"/api/{name}", ACCEPT, **sent) for name in QUESTIONS]
    assert {status for status, _ in [ask(link, "/", **sent), *answers]} == {403}
    assert not (results.out / "decisions.tsv").exists()


@pytest.mark.parametrize(
    "path", ["/../beside.txt", "/%2e%2e/beside.txt", "/static/../beside.txt", "/phrases.tsv"]
)
def test_no_file_is_served(link, results, path):
    (results.out.parent / "beside.txt").write_text("private")
    assert ask(link, path)[0] == 404


@pytest.mark.parametrize(
    ("question", "body", "cause"),
    [
        ("lines", {"phrase": "x", "list_name": "../../beside"}, "list"),
        ("lines", {"phrase": "x", "limit": 10**9}, "limit"),
        ("lines", {"phrase": "x", "list_name": "phrases", "rank": 10**9}, "rank"),
        ("lines", {"phrase": "x", "background": True}, "background"),
        ("collocates", {"phrase": "x", "window": -1}, "window"),
        ("table", {"phrase": "x", "field": "colour"}, "colour"),
        ("glossary", {"format": "../x"}, "format"),
        ("glossary", {"format": "csv"}, "accepts no row"),
        ("decisions", {"changes": [{"list": "phrases", "phrase": " "}]}, "needs a phrase"),
    ],
)
def test_a_bad_question_gets_its_cause(link, question, body, cause):
    status, message = ask(link, f"/api/{question}", body)
    assert status == 400 and cause in message


def test_it_listens_on_the_loopback_address_with_a_new_token_each_time(link, results):
    with served(results.out) as other:
        assert urlsplit(other).query != urlsplit(link).query
    explorer = Explorer(results.out, 0)
    assert explorer._server.socket.getsockname()[0] == "127.0.0.1"
    explorer._server.close()


def test_a_port_that_is_taken_is_named(results):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(KpxError, match="port"):
        Explorer(results.out, taken.getsockname()[1])


def test_a_new_run_is_served_and_a_page_of_the_old_one_can_still_decide(tmp_path):
    old = rank_corpus(varied("red tape"), tmp_path, **COUNTS).run["folder"]
    with served(tmp_path) as link:
        rank_corpus(varied("cold feet", "red tape"), tmp_path, **COUNTS)
        assert "cold feet" in ask(link, "/")[1]
        assert "Reload" in ask(link, f"/api/lines?run={old}", {"phrase": "red tape"})[1]
        assert ask(link, f"/api/decisions?run={old}", ACCEPT)[0] == 200
    assert "red tape\taccept" in (tmp_path / "decisions.tsv").read_text()

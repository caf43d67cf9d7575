"""What `test_processes` runs in a fresh interpreter. It never imports kpx_spacy by itself."""

import json
import multiprocessing
import sys
from pathlib import Path

import spacy
import torch
from spacy.tokens import Doc, DocBin

from tests.pipeline.results import TEXTS, results


@spacy.Language.component("count_threads")
def count_threads(doc):
    doc.user_data["threads"] = torch.get_num_threads()
    return doc


def main(folder):
    before = set(sys.modules)
    vocab = spacy.blank("en").vocab
    report = {"imported": sorted(set(sys.modules) - before)}
    report["bytes"] = [results(Doc(vocab).from_bytes((folder / "doc").read_bytes()))]
    report["docbin"] = list(map(results, DocBin().from_disk(folder / "docs.spacy").get_docs(vocab)))

    nlp = spacy.load("en_tiny")
    # Large enough to start torch's thread pool, which a forked child must not wait for.
    torch.set_num_threads(2)
    torch.ones(1000, 1000).exp() @ torch.ones(1000, 1000)
    report["package"] = [results(nlp(text)) for text in TEXTS]
    nlp.add_pipe("count_threads")
    report["threads"] = []
    for method in ("fork", "forkserver", "spawn"):
        if method in multiprocessing.get_all_start_methods():
            multiprocessing.set_start_method(method, force=True)
            docs = list(nlp.pipe([*TEXTS, "red tape " * 30], n_process=2, batch_size=1))
            report[method] = list(map(results, docs))[: len(TEXTS)]
            report["threads"] += [doc.user_data["threads"] for doc in docs]
    (folder / "report.json").write_text(json.dumps(report))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

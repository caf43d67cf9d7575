"""One page that needs no network and no script, with keyphrases, and idioms and chunks marked."""

from collections.abc import Iterable, Iterator

import jinja2
from spacy.tokens import Doc

from kpx_spacy.annotation.annotating import (
    GENERATOR,
    chunks_of,
    idioms_of,
    keyphrases_of,
    stretches_of,
)


def write(docs: Iterable[Doc]) -> Iterator[str]:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(str(__package__), ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template("page.html").generate(
        docs=docs,
        generator=GENERATOR,
        chunks_of=chunks_of,
        idioms_of=idioms_of,
        keyphrases_of=keyphrases_of,
        stretches_of=stretches_of,
    )

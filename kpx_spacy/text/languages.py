"""What we know of each language: a file in `data/`, which names only what differs from here."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).with_name("data")

WordSet = frozenset[str]


@dataclass(frozen=True)
class LanguageData:
    capitalises_nouns: bool = False
    has_spaces: bool = True
    has_dotless_i: bool = False
    capitals_lose_accents: bool = False
    nouns_have_cases: bool = False  # Then a term's forms are one row: "Tor", "Tore", "Toren".
    writes_compounds_solid: bool = False
    modifiers_follow: bool = False  # "énergie éolienne"
    stemmer: str | None = None  # Snowball's name for the language
    wordfreq_code: str | None = None  # where wordfreq files it under another
    simplemma_code: str | None = None
    # Closed classes. A language that has none spelt out takes them from tags.
    determiners: WordSet = frozenset()
    contracted_articles: WordSet = frozenset()
    conjunctions: WordSet = frozenset()
    pronouns: WordSet = frozenset()
    formula_pronouns: WordSet = frozenset()  # the speaker, the hearer, or nobody: "es gibt"
    auxiliaries: WordSet = frozenset()
    infinitive_markers: WordSet = frozenset()
    verb_negators: WordSet = frozenset()  # They open any verb's negation: "ne sont pas".
    links: WordSet = frozenset()  # They join nouns where English would not: "taux de change".
    loose_links: WordSet = frozenset()  # These more often stand between two terms than inside one.
    link_articles: WordSet = frozenset()  # after a link: "qualité de l'air"
    possessives: WordSet = frozenset()
    stop_list_nouns: WordSet = frozenset()  # Stop words that terms need: "side effect".
    after_open_hyphen: WordSet = frozenset()  # "pre- and postwar"
    # They count, point or praise: "a novel sorting method" is about a sorting method.
    empty_modifiers: WordSet = frozenset()
    adjective_endings: WordSet = frozenset()
    # Their lemma would unite different phrases: "at best" is no form of "at good".
    irregular_degrees: WordSet = frozenset()
    vague_nouns: WordSet = frozenset()
    singulars: dict[str, str] = field(default_factory=dict)  # where rules would go wrong
    idioms: dict[str, Any] = field(default_factory=dict)  # `idioms.grammar` explains its keys


def described_languages() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


@cache
def language_data(lang: str) -> LanguageData:
    path = _FOLDER / f"{lang}.toml"
    entries = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
    for name, value in entries.items():
        if isinstance(getattr(LanguageData, name, None), frozenset):
            entries[name] = frozenset(value.split())
    return LanguageData(**entries)

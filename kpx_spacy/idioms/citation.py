"""From the words of an occurrence to the form that a dictionary would give."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from kpx_spacy.idioms.entries import Slot, read_entry
from kpx_spacy.idioms.grammar import CLAUSE_MARKS, Grammar, Role, grammar_of
from kpx_spacy.text.spelling import folded, has_letter, lowered, normalised


def cite(
    words: Sequence[str],
    members: Sequence[int],
    roles: Sequence[Role],
    lang: str,
    lemmas: Sequence[str] | None = None,
) -> str:
    """The citation form, as far as one occurrence in the sentence `words` shows it.

    Only the verb and the pronouns change. `lemmas` are a pipeline's, empty where it has none.
    """
    grammar = grammar_of(lang)
    roles = _corrected(roles, [words[place] for place in members], grammar)
    verb, particle, reflexive, rest = "", "", "", []
    for index, (place, role) in enumerate(zip(members, roles, strict=True)):
        word = _plain_case(words, place, grammar)
        after_gap = index > 0 and place - members[index - 1] > 1
        if after_gap and grammar.genitive and _ends_genitive(words, place - 1):
            rest.append(grammar.others[0])
        elif (
            after_gap
            and place - members[index - 1] == 2
            and _is_lost_article(words, place - 1, grammar)
        ):
            rest.append(lowered(words[place - 1]))
        if role == Role.VERB and _is_in_noun_phrase(words, place, grammar):
            rest.append(word)
        elif role == Role.VERB and not verb and (lemma := _verb(word, lemmas, place, grammar)):
            verb = lemma
        elif role == Role.PARTICLE and word in grammar.particles and not particle:
            particle = word
        elif role == Role.REFLEXIVE and word in grammar.reflexives:
            placeholder = grammar.reflexive_placeholders[0]
            follows_preposition = rest and not after_gap and rest[-1] in grammar.prepositions
            if not follows_preposition and (grammar.verb_last or not (verb or rest)):
                reflexive = placeholder
            else:
                rest.append(placeholder)
        elif role in (Role.OWN, Role.OTHERS) and word in grammar.possessives:
            rest.append(grammar.others[0] if role == Role.OTHERS else grammar.possessives[word])
        else:
            rest.append(word)
    ordered = [reflexive, *rest, particle + verb] if grammar.verb_last else [reflexive, verb, *rest]
    return grammar.tidied(_joined(list(filter(None, ordered)), lang))


@lru_cache(1 << 16)
def idiom_key(citation: str, lang: str) -> str:
    """What the citation forms of one idiom share, whatever their number, articles and order."""
    grammar = grammar_of(lang)
    patterns = read_entry(citation.replace("/", " ") if len(citation) > 80 else citation, grammar)
    if not patterns:
        return folded(citation)
    pattern = patterns[-1] if "(" in citation else patterns[0]
    body = [slot for slot in pattern.body if slot.role == Role.FIXED and slot.word != ","]
    if len(pattern.carrying) > 1:
        # "take advantage of" is "take advantage", but "at hand" is not "in hand".
        last = max((place for place, slot in enumerate(body) if slot.is_carrying), default=-1)
        body = [s for s in body[: last + 1] if s.is_carrying or s.word in grammar.prepositions]
    keys = [_slot_key(slot, grammar) for slot in body if slot.word not in grammar.articles]
    if grammar.language.capitalises_nouns:  # They were all read as nouns, "roten" too.
        keys = [folded(grammar.lemma(key)) if grammar.is_carrying(key) else key for key in keys]
    keys += [folded(pattern.verb.word)] if pattern.verb else []
    return " ".join(sorted(keys)) or folded(citation)


def citation_form(citations: Mapping[str, int], lang: str) -> str:
    """One form for a type, from how often `cite` gave each. It is the most frequent one.

    A word that varies in number takes its lemma, so only words that never vary keep their form.
    """
    grammar = grammar_of(lang)
    ranked = sorted(Counter(citations).items(), key=lambda item: (-item[1], len(item[0]), item[0]))
    best, n_best = ranked[0]
    with_lemma = {
        " ".join([*words[:place], grammar.lemma(word), *words[place + 1 :]])
        for words in [best.split()]
        for place, word in enumerate(words)
        if grammar.is_carrying(word.lower())
    }
    # One stray "spill the bean" among many does not count.
    varied = (form for form, n in ranked if form in with_lemma - {best} and 3 * n >= n_best)
    return next(varied, best)


def guess_roles(members: Sequence[str], lang: str) -> list[Role]:
    """For training data that marks an expression's members, but gives no entry for it."""
    grammar = grammar_of(lang)
    words = [lowered(word, lang) for word in members]
    roles = [
        Role.OWN
        if word in grammar.possessives
        else Role.REFLEXIVE
        if word in grammar.reflexives
        else Role.FIXED
        for word in words
    ]
    for place in (-1, 0) if grammar.verb_last else (0,):
        if roles[place] == Role.FIXED and _verb(members[place], None, place, grammar):
            roles[place] = Role.VERB
            if place == 0 and words[-1] in grammar.particles:
                roles[-1] = Role.PARTICLE
            break
    return roles


def carrying_lemmas(citation: str, lang: str) -> frozenset[str]:
    """Those of its words that are no articles, prepositions, particles or placeholders."""
    grammar = grammar_of(lang)
    patterns = read_entry(citation, grammar)
    return frozenset(_slot_key(slot, grammar) for p in patterns[-1:] for slot in p.carrying)


def _corrected(roles: Sequence[Role], members: list[str], grammar: Grammar) -> Sequence[Role]:
    """Where verbs come last, the order of the members tells more than a head does."""
    if not grammar.verb_last or Role.VERB not in roles[:-1]:
        return roles
    last = members[-1]
    if roles[0] == Role.VERB:
        return [*roles[:-1], Role.PARTICLE] if last in grammar.particles else roles
    if roles[-2] == Role.VERB and last.islower() and _verb(last, None, 0, grammar):
        return [*roles[:-2], Role.FIXED, Role.VERB]  # "laut werden lassen"
    return roles


def _is_in_noun_phrase(words: Sequence[str], place: int, grammar: Grammar) -> bool:
    """As in "the rules of the road" or "hands-on". Where nouns have capitals, those tell."""
    if grammar.language.capitalises_nouns:
        return False
    before = lowered(words[place - 1]) if place else ""
    is_compound = "-" in words[place + 1 : place + 2]
    return is_compound or before in grammar.articles or before in grammar.possessives


def _is_lost_article(words: Sequence[str], place: int, grammar: Grammar) -> bool:
    """Alone between a preposition and its noun, it is no gap: "mit dem Rücken zur Wand"."""
    return folded(words[place - 1]) in grammar.prepositions and words[place] in grammar.articles


def _ends_genitive(words: Sequence[str], place: int) -> bool:
    word = normalised(words[place])
    return word == "'s" or (word == "'" and words[place - 1].endswith("s"))


def _slot_key(slot: Slot, grammar: Grammar) -> str:
    if not slot.is_carrying:
        return slot.word
    is_cased = grammar.language.capitalises_nouns
    return folded(grammar.lemma(slot.word.capitalize() if is_cased else slot.word))


def _verb(word: str, lemmas: Sequence[str] | None, place: int, grammar: Grammar) -> str | None:
    """The lemma, unless the word can be no verb."""
    if grammar.verb_last and word[:1].isupper():
        return None
    given = lemmas[place].lower() if lemmas else ""
    # A tagger that missed the verb has left it as it is, or given a noun's lemma.
    if given and given != word and (grammar.is_verb(given) or not grammar.has_rules):
        return given
    lemma = grammar.verb_lemma(word)
    return lemma if grammar.is_verb(lemma) or not grammar.has_rules else None


def _plain_case(words: Sequence[str], place: int, grammar: Grammar) -> str:
    """Without the capitals of a sentence's start, a headline or shouting."""
    word = normalised(words[place])
    if word == word.lower() or word == "I":
        return word
    if word.lower() in grammar.light_words:
        return word.lower()
    before = normalised(words[place - 1]) if place else ""
    is_initial = not has_letter(before) and before not in (",", "-")
    if grammar.language.capitalises_nouns:
        if not (is_initial or word.isupper()):
            return word
        is_noun = grammar.is_carrying(grammar.parts(word)[0]) if grammar.parts(word) else False
        is_noun = is_noun and grammar.lemma(word.capitalize())[:1].isupper()
        return word.capitalize() if is_noun else word.lower()
    nearby = [other for other in words[max(place - 3, 0) : place + 4] if len(other) > 3]
    is_headline = all(not other[0].islower() for other in nearby)
    is_name = grammar.lemma(word)[:1].isupper() and grammar.lemma(word.lower())[:1].isupper()
    return word if is_name and not is_initial and not is_headline else word.lower()


def _joined(words: list[str], lang: str) -> str:
    text = ""
    for word in words:
        clings = word in CLAUSE_MARKS or word in ("-", "n't") or word.startswith("'")
        is_open = text.endswith("-") or (lang != "en" and text.endswith("'"))
        text += (
            word if clings or is_open or not grammar_of(lang).language.has_spaces else f" {word}"
        )
    return text.strip()

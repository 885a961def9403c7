"""Joins the entity ruler's matches, and those of a round's catalogue, into single tokens."""

from collections.abc import Iterable

from nlu.amounts.numbers import NUMBER_WORDS
from nlu.lexicon.glossary import YIELDING, Glossary, Term
from nlu.words.classes import DESCRIPTIONS, FUNCTION_WORDS, is_descriptive, word_class
from nlu.words.tokens import MARGIN, Token, joined, padded

Match = tuple[int, int, Term]

_AMOUNT_ENDS = NUMBER_WORDS | {"DIGITS", "FRACTION", "a", "an", "another"}
_BEFORE_UNIT = (
    _AMOUNT_ENDS
    | DESCRIPTIONS
    | {
        "per",
        "/",
        "each",
        "every",
        "more",
        "less",
        "fewer",
        "of",
        "x",
        "few",
        "many",
        ")",
        "scant",
        "generous",
        "rounded",
    }
)
_BEFORE_SHORT_NAME = FUNCTION_WORDS | _BEFORE_UNIT | word_class("wanting") | {"UNIT", "NAME"}
_OF_MONEY = ("bill", "note", "coin", "worth")


def _catalogue_match(tokens: list[Token], at: int, glossary: Glossary) -> tuple[int, Term] | None:
    for words, term in glossary.extra_terms[tokens[at].text]:
        if len(words) == 1 or words == tuple([part.text for part in tokens[at : at + len(words)]]):
            return at + len(words), term
    return None


def _on_sale(term: Term, glossary: Glossary) -> Term:
    if term.label != "GOOD" or glossary.sold_as is None:
        return term
    name = glossary.sold_as.get(term.name)
    return Term("UNSOLD", term.name) if name is None else term if name == term.name else Term("GOOD", name)


def _label(
    term: Term, words: list[Token], earlier: list[Token], after: Token, glossary: Glossary
) -> Term | None:
    """What a match is in its context: "can" is a unit in "a can of milk" but not in "for 5 can you"."""
    word, before = words[0].text, earlier[-1]
    if term.label == "SOUND":
        return _on_sale(Term("GOOD", term.name), glossary) if _follows_amount(earlier) else None
    if term.label == "UNIT":
        fits = before.tag in _BEFORE_UNIT or before.tag in ("GOOD", "UNSOLD", "UNIT") or after.tag == "of"
        if word in FUNCTION_WORDS and len(words) == 1:
            fits = fits and (
                after.tag == "of" or after.tag in glossary.good_words or before.tag in ("a", "per")
            )
        return term if fits else None
    if term.label == "SUM":
        return term if _is_a_sum(words, earlier, after, glossary) else None
    if term.label == "SHORT":
        # "Sunflower oil" is not the catalogue's olive oil.
        return Term("GOOD" if before.tag in _BEFORE_SHORT_NAME else "UNSOLD", term.name)
    if term.label == "GOOD" and after.tag == "of" and (word,) in glossary.unit_names and len(words) == 1:
        return Term("UNIT", glossary.unit_names[word,])
    if term.label == "NAME" and word in FUNCTION_WORDS and len(words) == 1:
        return term if after.tag in (",", ":") or before.tag in (",", "@") else None
    return term


def join_terms(tokens: list[Token], ruled: Iterable[Match], glossary: Glossary) -> list[Token]:
    """Padded tokens. The longest match wins, and a catalogue's good wins a tie."""
    matches = {start: (end, _on_sale(term, glossary)) for start, end, term in ruled}
    extra_terms, sound_alikes = glossary.extra_terms, glossary.sound_alikes
    for at, token in enumerate(tokens):
        if token.text in extra_terms and (found := _catalogue_match(tokens, at, glossary)):
            if found[0] + (found[1].label not in YIELDING) > matches.get(at, (0,))[0]:
                matches[at] = found
        elif token.text in sound_alikes and at not in matches:
            matches[at] = at + 1, Term("SOUND", sound_alikes[token.text])
    tokens = padded(tokens)
    result: list[Token] = []
    done = 0
    for start in sorted(matches):
        end, term = matches[start]
        if (at := start + MARGIN) < done:
            continue
        if term.label == "CURRENCY" and _is_word_and_sign(tokens[at : end + MARGIN]):
            at, term = at + 1, glossary.terms.get((tokens[at + 1].text,), term)
        result += tokens[done:at]
        done, words, after = at, tokens[at : end + MARGIN], tokens[end + MARGIN]
        if settled := _label(term, words, result, after, glossary):
            result.append(joined(settled.label, words, settled.name))
            done = end + MARGIN
            done += settled.label == "UNIT" and _is_abbreviation_dot(result[-1], after, tokens[done + 1])
    return result + tokens[done:]


def _is_a_sum(words: list[Token], earlier: list[Token], after: Token, glossary: Glossary) -> bool:
    """It is counted, and describes nothing: "a crisp lincoln", but not "from Lincoln" or "a Lincoln fan"."""
    before = earlier[-2] if is_descriptive(earlier[-1]) else earlier[-1]
    counted = not _AMOUNT_ENDS.isdisjoint(token.tag for token in (before, earlier[-1], words[0]))
    following = glossary.terms.get((after.text,))
    if following:
        return counted and following.label != "GOOD"
    return counted and (after.text in _OF_MONEY or not is_descriptive(after))


def _is_word_and_sign(words: list[Token]) -> bool:
    """ "A $5 discount" is not in A$, nor are "eggs are $5" in R$."""
    return len(words) == 2 and words[0].tag in FUNCTION_WORDS - {"us"} and words[0].end < words[1].start


def _is_abbreviation_dot(unit: Token, dot: Token, following: Token) -> bool:
    """The dot of "5 oz. chocolate", which ends no sentence."""
    abbreviated = not unit.text.startswith(unit.name[:-1]) or unit.text == "c"
    return (
        dot.text == "."
        and dot.start == unit.end
        and abbreviated
        and following.tag.islower()
        and following.tag != "i"
    )


def _follows_amount(before: list[Token]) -> bool:
    last = before[-1].tag
    if last == "of":
        return before[-2].tag == "UNIT" or before[-2].tag in _AMOUNT_ENDS
    return last in ("UNIT", "DIGITS", "some", "x") or last in NUMBER_WORDS

"""Facts about English words: contractions, plurals, and whether a word exists."""

from collections import defaultdict
from functools import cache

from spellchecker import SpellChecker

_IRREGULAR_PLURALS = {
    "child": "children", "die": "dice", "foot": "feet", "goose": "geese", "man": "men", "mouse": "mice",
    "ox": "oxen", "person": "people", "tooth": "teeth", "woman": "women", "cactus": "cacti",
    "fungus": "fungi", "octopus": "octopi",
}  # fmt: skip
_IRREGULAR_SINGULARS = {plural: singular for singular, plural in _IRREGULAR_PLURALS.items()}

_NEGATED_VERBS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_ENDINGS = {"ll": "will", "d": "would", "m": "am", "re": "are", "ve": "have"}
_TAKES_IS = frozenset(
    {"it", "that", "what", "he", "she", "there", "here", "how", "who", "where", "when", "whatever"}
)
_AUXILIARIES = "ca wo ai do does did is are was were would could should have has had"
BARE_CONTRACTIONS = {f"{verb}nt": f"{verb}n't" for verb in _AUXILIARIES.split()} | {"cannot": "can't"}


def expand_contraction(word: str) -> list[str]:
    stem, _, ending = BARE_CONTRACTIONS.get(word, word).rpartition("'")
    if ending == "t" and stem.endswith("n"):
        return [_NEGATED_VERBS.get(stem[:-1], stem[:-1]), "not"]
    if ending == "nt":
        return [stem, "not"]
    if ending == "s":
        return [stem, "us" if stem == "let" else "is" if stem in _TAKES_IS else "'s"]
    return [stem, _ENDINGS[ending]] if ending in _ENDINGS else [word]


def word_forms(noun: str) -> list[str]:
    """A noun with its plural, or with its singular when it looks plural already."""
    if len(noun) < 2 or not noun.isalpha():
        return [noun]
    forms = [noun, _IRREGULAR_PLURALS.get(noun) or _IRREGULAR_SINGULARS.get(noun) or noun]
    if noun.endswith("s") and not noun.endswith(("ss", "us")) and len(noun) > 3:
        return list(dict.fromkeys([*forms, *_singulars(noun), noun + "es"]))
    if noun.endswith(("s", "x", "z", "ch", "sh")):
        if len(noun) > 2:
            forms.append(noun + "es")
        elif noun.endswith("z"):  # "ozs"
            forms.append(noun + "s")
    else:
        forms.append(noun + "s")
    if noun.endswith("y") and noun[-2] not in "aeiou":
        forms.append(noun[:-1] + "ies")
    elif noun.endswith(("o", "chili")) and len(noun) > 3:
        forms.append(noun + "es")
    elif noun.endswith(("af", "lf", "rf", "ife")):
        forms.append(noun.removesuffix("e")[:-1] + "ves")
    return list(dict.fromkeys(forms))


def _singulars(plural: str) -> list[str]:
    if plural.endswith("ies") and len(plural) > 4:
        return [plural[:-3] + "y", plural[:-1]]
    if plural.endswith(("aves", "lves", "rves", "nives")):
        return [plural[:-3] + "f", plural[:-3] + "fe", plural[:-1]]
    if plural.endswith(("sses", "xes", "ches", "shes", "oes")):
        return [plural[:-2], plural[:-1]]
    return [plural[:-1]]


@cache
def _dictionary() -> dict[tuple[str, int], str]:
    """Words packed into one string for each beginning and length: a tenth of the memory of a set."""
    shelves = defaultdict(list)
    for word in SpellChecker(language="en").word_frequency.dictionary:
        shelves[word[:2], len(word)].append(word)
    return {shelf: " ".join(words) for shelf, words in shelves.items()}


def is_english(word: str) -> bool:
    """In American spelling or in British."""
    american = word.replace("our", "or").replace("ise", "ize") if len(word) > 5 else word
    return any(each in _dictionary().get((each[:2], len(each)), "") for each in {word, american})

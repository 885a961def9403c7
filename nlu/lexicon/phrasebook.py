"""Tells a user's own rules and phrases from copies of shipped ones.

Models of format 2 and sources folders of format 1 hold a copy of the rules that were shipped with them.
phrasebook.json belongs to those formats, and never changes. It has a fingerprint of each such phrase and
pattern, and the settings of each heading, on which a pattern that a user put under that heading relies.
"""

import json
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from nlu.lexicon.entries import TRAITS, Lexicon, RuleEntry
from nlu.lexicon.loading import shipped_lexicon

_SETTINGS = {"role", "says", "marks", "back", "ahead"}


class _Shipped(NamedTuple):
    settings: dict[str, Any]
    patterns: list[str]  # as fingerprints


def fingerprint(pattern: str) -> str:
    return sha256(" ".join(pattern.split()).encode()).hexdigest()[:8]


@cache
def _released() -> dict[str, Any]:
    return dict(json.loads(Path(__file__).with_suffix(".json").read_bytes()))


def _settings(entry: RuleEntry, inherited: dict[str, Any], traits: Iterable[str]) -> dict[str, Any]:
    joined = sorted({*inherited.get("traits", ()), *traits})
    return inherited | entry.model_dump(include=_SETTINGS, exclude_none=True) | {"traits": joined}


def _versions(signal: str, name: str) -> list[_Shipped]:
    """What has been shipped under a heading, the newest first."""
    versions = []
    if entry := shipped_lexicon().rules.get(signal, {}).get(name):
        versions.append(_Shipped(_settings(entry, {}, entry.traits), [*map(fingerprint, entry.patterns)]))
    if released := _released()["rules"].get(f"{signal}.{name}"):
        settings = {key: value for key, value in released.items() if key != "patterns"}
        versions.append(_Shipped({"traits": []} | settings, released["patterns"].split()))
    return versions


def _own_rule(entry: RuleEntry, versions: list[_Shipped]) -> RuleEntry | None:
    """A shipped pattern becomes the user's when they change it, or a setting of its rule."""
    traits = set(entry.traits).intersection(TRAITS.split())
    copied = {
        each
        for settings, patterns in versions
        if _settings(entry, settings, traits) == settings
        for each in patterns
    }
    patterns = [pattern for pattern in entry.patterns if fingerprint(pattern) not in copied]
    if not patterns:
        return None
    # Where some patterns are shipped ones, the examples are theirs.
    examples = {"examples", "near_misses"} if len(patterns) == len(entry.patterns) else set()
    settings = _settings(entry, versions[0].settings if versions else {}, entry.traits)
    return RuleEntry(patterns=tuple(patterns), **settings, **entry.model_dump(include=examples))


def without_shipped_rules(lexicon: Lexicon) -> Lexicon:
    """The lexicon with only the user's own rules and phrases. The shipped ones are in force beside them."""
    rules: dict[str, dict[str, RuleEntry]] = {}
    for signal, entries in lexicon.rules.items():
        for name, entry in entries.items():
            if own := _own_rule(entry, _versions(signal, name)):
                rules.setdefault(signal, {})[name] = own
    phrases = {
        name: phrase
        for name, phrase in lexicon.phrases.items()
        if phrase != shipped_lexicon().phrases.get(name)
        and fingerprint(phrase) != _released()["phrases"].get(name)
    }
    return lexicon.model_copy(update={"rules": rules, "phrases": phrases})

"""Who has joined a study, and which round each plays next."""

import hashlib
import re
import secrets
from collections.abc import Mapping
from dataclasses import fields
from random import Random
from typing import NamedTuple

from agent.market.practice.entry import Design, Enrolment
from agent.market.practice.errors import PracticeError
from agent.market.practice.round import Settings
from agent.market.practice.sellers import RIVALS
from nlu.files.text import tidy

MAX_SEEDS = 50
MAX_ID_LENGTH = 40


class Place(NamedTuple):
    """A participant's newest round."""

    round_id: str
    enrolment: Enrolment


class Study:
    def __init__(self, design: Design, earlier: Mapping[str, Enrolment] | None = None) -> None:
        """`earlier` is by round id, oldest first."""
        self.design = design
        self._places: dict[str, Place] = {}  # by participant
        for round_id, enrolment in (earlier or {}).items():
            _check_unchanged(enrolment.design, design)
            self.record(round_id, enrolment)

    def place_of(self, owner: str) -> Place | None:
        return next((each for each in self._places.values() if each.enrolment.owner == owner), None)

    def record(self, round_id: str, enrolment: Enrolment) -> None:
        self._places[enrolment.participant.casefold()] = Place(round_id, enrolment)

    def next_round(self, owner: str, typed_id: str) -> tuple[Enrolment, Settings]:
        """An id belongs to the first browser that plays under it."""
        design, place = self.design, self.place_of(owner)
        participant = place.enrolment.participant if place else self._free(typed_id)
        played = place.enrolment.number if place else 0
        if played == len(design.seeds):
            raise PracticeError("You have played every round of this study.", 412)
        seeds = list(design.seeds)
        if design.shuffle:
            Random(f"{design.name} {participant.casefold()}").shuffle(seeds)
        settings = Settings(design.duration, design.rival, seeds[played])
        return Enrolment(design, participant, owner, played + 1), settings

    def return_code(self, typed_id: str) -> str | None:
        """It is made from the present owner, so only the journal gives it, and it works once."""
        if place := self._places.get(tidy(typed_id).casefold()):
            digits = hashlib.sha256(f"return {place.enrolment.owner}".encode()).hexdigest()
            return f"{digits[:4]}-{digits[4:8]}-{digits[8:12]}"
        return None

    def place_opened_by(self, typed_id: str, typed_code: str) -> Place:
        code = self.return_code(typed_id)
        if not (code and secrets.compare_digest(_hex_digits(code), _hex_digits(typed_code))):
            raise PracticeError("That return code is not for that id, or has been used.", 403)
        return self._places[tidy(typed_id).casefold()]

    def _free(self, typed_id: str) -> str:
        participant = tidy(typed_id)
        if not (0 < len(participant) <= MAX_ID_LENGTH and participant.isprintable()):
            raise PracticeError(f"Enter your participant id, of at most {MAX_ID_LENGTH} characters.")
        if participant.casefold() in self._places:
            raise PracticeError(
                "That id is already in use. If it is yours, ask whoever runs the study for a return code.",
                409,
            )
        return participant


def _hex_digits(code: str) -> str:
    return re.sub("[^0-9a-f]", "", code.lower())


def check_design(design: Design) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", design.name):
        raise PracticeError("A study's name is up to 40 letters, digits, hyphens and underscores.")
    if not 0 < len(design.seeds) <= MAX_SEEDS:
        raise PracticeError(f"A study has from 1 to {MAX_SEEDS} seeds, one for each round.")
    if design.rival not in RIVALS:
        raise PracticeError(f"The rival must be one of {', '.join(RIVALS)}.")
    for seed in design.seeds:
        Settings(design.duration, design.rival, seed)


def _check_unchanged(before: Design, now: Design) -> None:
    changed = [each.name for each in fields(Design) if getattr(before, each.name) != getattr(now, each.name)]
    if changed:
        options = " and ".join(_option(name, getattr(before, name)) for name in changed)
        raise PracticeError(
            f"The study {now.name} was begun with {options}. Keep to that, or choose another name.", 409
        )


def _option(name: str, value: object) -> str:
    if isinstance(value, tuple):
        value = ",".join(map(str, value))
    return f"--{name}" if value is True else f"--{name} {value}" if value else f"no --{name}"

"""Who has joined a study, and which round each plays next."""

import re
from collections.abc import Iterable
from dataclasses import fields
from random import Random

from agent.market.practice.entry import Design, Enrolment
from agent.market.practice.errors import PracticeError
from agent.market.practice.round import Settings
from agent.market.practice.sellers import RIVALS
from nlu.textfiles import tidy

MAX_SEEDS = 50
MAX_ID_LENGTH = 40


class Study:
    def __init__(self, design: Design, earlier: Iterable[Enrolment] = ()) -> None:
        self.design = design
        self._newest: dict[str, Enrolment] = {}  # by owner
        for enrolment in earlier:
            _check_unchanged(enrolment.design, design)
            self.record(enrolment)

    def newest(self, owner: str) -> Enrolment | None:
        return self._newest.get(owner)

    def record(self, enrolment: Enrolment) -> None:
        self._newest[enrolment.owner] = enrolment

    def next_round(self, owner: str, typed_id: str) -> tuple[Enrolment, Settings]:
        """An id belongs to the first browser that plays under it."""
        design, newest = self.design, self.newest(owner)
        participant, played = (newest.participant, newest.number) if newest else (self._free(typed_id), 0)
        if played == len(design.seeds):
            raise PracticeError("You have played every round of this study.", 409)
        seeds = list(design.seeds)
        if design.shuffle:
            Random(f"{design.name} {participant.casefold()}").shuffle(seeds)
        settings = Settings(design.duration, design.rival, seeds[played])
        return Enrolment(design, participant, owner, played + 1), settings

    def _free(self, typed_id: str) -> str:
        participant = tidy(typed_id)
        if not (0 < len(participant) <= MAX_ID_LENGTH and participant.isprintable()):
            raise PracticeError(f"Enter your participant id, of at most {MAX_ID_LENGTH} characters.")
        if any(each.participant.casefold() == participant.casefold() for each in self._newest.values()):
            raise PracticeError(
                "That id is already in use. Go back to the browser where you began, or ask for another id.",
                409,
            )
        return participant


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

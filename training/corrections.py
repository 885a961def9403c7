"""A case file as corrections: the practice page saves a user's in that form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nlu.errors import suggestion
from nlu.files.text import tidy
from nlu.lexicon.entries import Correction, Lexicon
from nlu.reading import WITH_TERMS
from nlu.taught.corrections import correction_key
from nlu.watson.intents import intent_of
from training.cases import Case, read_cases
from training.examples import CorrectedCase, Material, make_example
from training.lessons import Lesson, Probe, learn_words


@dataclass(frozen=True, slots=True)
class Corrected:
    """What a user's corrections come to."""

    lexicon: Lexicon
    lessons: Sequence[Lesson] = ()
    left_out: Sequence[str] = ()


def read_corrections(path: Path) -> Material:
    """The file is empty once its last correction is removed. Raises SourceError."""
    return material_of(read_cases(path, may_be_empty=True), path)


def material_of(cases: Sequence[Case], path: Path) -> Material:
    material = Material()
    for case in cases:
        if not tidy(case.text):
            material.left_out.append(f"{path}, line {case.line}: it has no text")
            continue
        corrected = corrected_case(case, path)
        material.corrections.append(corrected)
        if case.only_when is None:  # The classifier sees no conversation.
            material.examples.append(corrected.example)
        if case.type not in WITH_TERMS and len(case.types) == 1 and (case.quantity or case.price):
            material.left_out.append(
                f"{corrected.place}: its goods and price, as {case.type} has none; "
                "remove them, or `evaluate` will count a miss"
            )
    return material


def corrected_case(case: Case, path: Path) -> CorrectedCase:
    """A case teaches the first type that it allows, with its terms. Raises SourceError."""
    example = make_example(case.text, intent_of(case.type), path, case.line)
    right = Correction(type=case.type, only_when=case.only_when)
    if case.type in WITH_TERMS:
        quantity = None if case.quantity is None else {good: n for good, n in case.quantity.items() if n}
        right = right.model_copy(
            update={"quantity": quantity, "price": case.price, "currency": case.currency}
        )
    return CorrectedCase(case, right, replace(example, catalogue=case.catalogue, exact=True))


def apply_corrections(
    lexicon: Lexicon,
    cases: Sequence[CorrectedCase],
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
) -> Corrected:
    """The lexicon with the corrections, and with the new words that they show."""
    if not cases:
        return Corrected(lexicon)
    left_out: list[str] = []
    probe = Probe(lexicon)
    # What a later line says of the same words replaces an earlier one, which must then teach nothing.
    latest = _latest(probe, [_with_units(case, lexicon, left_out) for case in cases], left_out)
    cases = [case for _, case in latest]
    progress("Reading corrections", 0, len(cases))
    probe = learn_words(probe, cases, lambda done: progress("Reading corrections", done, len(cases)))
    corrections = dict(lexicon.corrections)
    for words, case in _latest(probe, cases, left_out):  # New words change how others are mended.
        corrections[words] = (*corrections.get(words, ()), case.right)
    return Corrected(probe.lexicon.model_copy(update={"corrections": corrections}), probe.lessons, left_out)


def _latest(
    probe: Probe, cases: Sequence[CorrectedCase], left_out: list[str]
) -> list[tuple[str, CorrectedCase]]:
    """The last case for each wording and occasion, in their order, with its `correction_key`."""
    latest: dict[tuple[str, str], CorrectedCase] = {}
    for case in cases:
        if not (words := correction_key(probe.message(case), case.case.role)):
            left_out.append(f"{case.place}: it has no words that the reader can tell from others")
            continue
        key = words, str(case.right.only_when)
        if (earlier := latest.pop(key, None)) and earlier.right != case.right:
            left_out.append(f"{earlier.place}: {case.place} corrects the same words in another way")
        latest[key] = case
    return [(words, case) for (words, _), case in latest.items()]


def _with_units(case: CorrectedCase, lexicon: Lexicon, left_out: list[str]) -> CorrectedCase:
    """Amounts are in the base units of the round that the case comes from."""
    goods = case.catalogue.goods if case.catalogue else ()
    known = {good.name: good.unit for good in goods} or {n: good.unit for n, good in lexicon.goods.items()}
    named = case.right.quantity or {}
    if unknown := next((good for good in named if good not in known), None):
        cure = suggestion(unknown, known) or "; add it to goods.toml, or to the case's catalogue"
        left_out.append(f'{case.place}: its goods, as "{unknown}" is not one{cure}')
        return replace(case, right=case.right.model_copy(update={"quantity": None}))
    units = {good: known[good] for good in named}
    return replace(case, right=case.right.model_copy(update={"units": units}))

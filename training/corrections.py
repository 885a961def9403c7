"""A case file as corrections: the practice page saves a user's in that form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nlu.corrections import correction_key
from nlu.errors import suggestion
from nlu.intents import intent_of
from nlu.lexicon import Correction, Lexicon
from nlu.reading import WITH_TERMS, BidType
from training.cases import OTHER, Case, read_cases
from training.examples import CorrectedCase, Material, make_example
from training.lessons import Lesson, learn_words


@dataclass(frozen=True, slots=True)
class Corrected:
    """What a user's corrections come to."""

    lexicon: Lexicon
    lessons: Sequence[Lesson] = ()
    left_out: Sequence[str] = ()


def read_corrections(path: Path) -> Material:
    """Each case teaches the first type that it allows, with its terms. Raises SourceError."""
    material = Material()
    for case in read_cases(path):
        if not case.text.strip():
            material.left_out.append(f"{path}, line {case.line}: it has no text")
            continue
        right = _correction(case)
        example = make_example(case.text, intent_of(right.type), path, case.line)
        example = replace(example, catalogue=case.catalogue, exact=True)
        material.examples.append(example)
        material.corrections.append(CorrectedCase(case.text, case.role, right, example))
        if right.type not in WITH_TERMS and len(case.types) == 1 and (case.quantity or case.price):
            material.left_out.append(
                f"{example.place}: its goods and price, as {right.type} has none; "
                "remove them, or `evaluate` will count a miss"
            )
    return material


def _correction(case: Case) -> Correction:
    kind = BidType.INFORMATION if case.types[0] == OTHER else BidType(case.types[0])
    if kind not in WITH_TERMS:
        return Correction(type=kind)
    quantity = None if case.quantity is None else {good: n for good, n in case.quantity.items() if n}
    return Correction(type=kind, quantity=quantity, price=case.price, currency=case.currency)


def apply_corrections(
    lexicon: Lexicon, cases: Sequence[CorrectedCase], progress: Callable[[str, int, int], None]
) -> Corrected:
    """The lexicon with the corrections, and with the new words that they show."""
    if not cases:
        return Corrected(lexicon)
    left_out: list[str] = []
    cases = [_with_units(case, lexicon, left_out) for case in cases]
    # What a later line says of the same words replaces an earlier one, which must then teach nothing.
    latest = list({(case.role, case.text): case for case in cases}.values())
    progress("Reading corrections", 0, len(latest))
    probe = learn_words(lexicon, latest, lambda done: progress("Reading corrections", done, len(latest)))
    by_key: dict[str, CorrectedCase] = {}
    for case in cases:
        if not (key := correction_key(probe.message(case), case.role)):
            left_out.append(f"{case.place}: it has no words that the reader can tell from others")
            continue
        if key in by_key and by_key[key].right != case.right:
            left_out.append(f"{by_key[key].place}: {case.place} corrects the same words in another way")
        by_key[key] = case
    corrections = lexicon.corrections | {key: case.right for key, case in by_key.items()}
    return Corrected(probe.lexicon.model_copy(update={"corrections": corrections}), probe.lessons, left_out)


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

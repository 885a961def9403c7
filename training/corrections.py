"""A case file as examples: the practice page saves a user's corrections in that form."""

from dataclasses import replace
from pathlib import Path

from nlu.reading import BidType
from training.cases import read_cases
from training.examples import Material, make_example

_INTENTS = {
    BidType.BUY_OFFER.value: "Offer",
    BidType.SELL_OFFER.value: "Offer",
    BidType.BUY_REQUEST.value: "Offer",
    BidType.SELL_REQUEST.value: "Offer",
    "Other": "Information",
}


def read_corrections(path: Path) -> Material:
    """Each case teaches the intent of the first type that it allows. Raises SourceError."""
    cases = read_cases(path)
    examples = [
        replace(
            make_example(case.text, _INTENTS.get(case.types[0], case.types[0]), path, case.line),
            catalogue=case.catalogue,
        )
        for case in cases
        if case.text.strip()
    ]
    material = Material(examples)
    material.left_out += [
        f"{path}, line {case.line}: it has no text" for case in cases if not case.text.strip()
    ]
    if with_terms := sum(bool(case.quantity) or case.price is not None for case in cases):
        material.left_out.append(
            f"{path}: goods and prices ({with_terms} of {len(cases)} cases): a case teaches only its intent, "
            "so add a missing word to the patterns, and check the result with `evaluate`"
        )
    return material

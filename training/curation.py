"""Settles repeated and contradictory examples, and finds what a user should know about the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nlu.classifier.features import example_key
from nlu.classifier.scorer import NOT_UNDERSTOOD
from training.examples import Example
from training.fitting import Sample

THIN = 5  # Watson asks for as many examples of each intent


@dataclass(frozen=True, slots=True)
class Contradiction:
    """Two examples that read alike once goods, amounts and names are masked, with different intents."""

    earlier: Example
    later: Example
    winner: Example | None  # None where neither is the user's, and both are kept


def settle(samples: Iterable[Sample]) -> tuple[list[Sample], list[Contradiction]]:
    """Keep one of each wording. The user's last word on a wording wins."""
    alike: defaultdict[str, list[Sample]] = defaultdict(list)
    for sample in samples:
        alike[example_key(sample.words)].append(sample)
    kept: list[Sample] = []
    contradictions = []
    for group in alike.values():
        by_intent = {sample.intent: sample for sample in group}
        own = [sample for sample in group if sample.example.own]
        last = (own or group)[-1]
        kept += [last] if own else by_intent.values()
        contradictions += [
            Contradiction(rival.example, last.example, last.example if own else None)
            for intent, rival in by_intent.items()
            if intent != last.intent
        ]
    return kept, list(dict.fromkeys(contradictions))


@dataclass(frozen=True, slots=True)
class IntentScore:
    intent: str
    examples: int
    right: int  # when held out
    mistaken_for: str | None  # most often

    @property
    def thin(self) -> bool:
        return self.examples < THIN and self.intent != NOT_UNDERSTOOD


def accuracy_of(scores: Sequence[IntentScore]) -> float:
    """The classifier's alone, without the reader's rules, by cross-validation."""
    return sum(score.right for score in scores) / sum(score.examples for score in scores)


def score_intents(
    samples: Sequence[Sample], held_out: Sequence[str], *, only_own: bool = False
) -> list[IntentScore]:
    """An example with @references counts once, by the first sentence made from it."""
    verdicts: dict[Example, str] = {}
    for sample, verdict in zip(samples, held_out, strict=True):
        if sample.example.own or not only_own:
            verdicts.setdefault(sample.example, verdict)
    by_intent: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for example, verdict in verdicts.items():
        by_intent[example.intent][verdict] += 1
    return [
        IntentScore(
            intent,
            examples=counts.total(),
            right=counts[intent],
            mistaken_for=next((other for other, _ in counts.most_common() if other != intent), None),
        )
        for intent, counts in sorted(by_intent.items())
    ]

"""Plays dialogue files through the real seller, and scores its replies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from math import ceil
from operator import eq, ge, le, lt
from pathlib import Path
from typing import Any

from rich.console import Console

from agent.rehearsal.stage import Stage, TimedStage
from agent.seller.protocol import OfferType, Reply, Stock
from agent.seller.seller import Seller
from agent.seller.shop import Shop
from nlu.errors import SourceError
from nlu.reader import Reader
from training.dialogues import Dialogue, Turn
from training.evaluation import TOLERANCE, Score, scores_by_label
from training.evaluation_report import score_table
from training.terminal import say

WRONGFUL_SALE = "a wrongful sale"
_RELATIONS = {"same": eq, "lower": lt, "not higher": le, "not lower": ge}


@dataclass(slots=True)
class Performance:
    file: str
    dialogue: Dialogue
    transcript: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "line": self.dialogue.line,
            "tags": list(self.dialogue.tags),
            "transcript": self.transcript,
            "wrong": self.faults,
            "saved_with": self.dialogue.flags,
        }


def perform(path: Path, dialogue: Dialogue, reader: Reader, seller: Seller, rival: str) -> Performance:
    """It stops at the first wrong reply, after which the script no longer fits."""
    stage = (TimedStage if dialogue.is_timed else Stage)(reader, seller, rival, dialogue, path)
    result = Performance(str(path), dialogue, stage.transcript)
    for cue in stage.play():
        result.faults = list(_faults(cue.turn, cue.reply, cue.quoted, seller.stock))
        if result.faults:
            break
    return result


def _faults(turn: Turn, reply: Reply | None, quoted: Decimal | None, stock: Stock) -> Iterator[str]:
    bid, text = reply.bid if reply else None, reply.text.casefold() if reply else ""
    kind = bid.type.value if bid else "None"
    if kind == OfferType.ACCEPT and kind not in turn.bid:
        yield WRONGFUL_SALE
    elif turn.bid and kind not in turn.bid:
        yield f"the bid should be {' or '.join(turn.bid)}"
    elif bid and turn.goods is not None and not _within(bid.quantity, turn.goods, stock):
        yield WRONGFUL_SALE if bid.type is OfferType.ACCEPT else f"the goods should be {_listed(turn.goods)}"
    if bid and bid.type is not OfferType.REJECT and turn.price is not None:
        if isinstance(turn.price, Decimal):
            if bid.price > turn.price:
                yield f"the price should be {turn.price} at most"
        elif quoted is not None and not _RELATIONS[turn.price](bid.price, quoted):
            yield f"the price should be {turn.price} ({quoted} before)"
    for wanted, facts in ((True, turn.says), (False, turn.avoids)):
        for fact in facts:
            if any(words in text for words in fact.casefold().split("|") if words) != wanted:
                yield f"it should {'say' if wanted else 'not say'} {fact}"


def _within(
    bundle: Mapping[str, Decimal], wanted: Mapping[str, Decimal | tuple[Decimal, Decimal]], stock: Stock
) -> bool:
    def fits(good: str, low: Decimal, high: Decimal) -> bool:
        most = ceil(high) if good in bundle and stock.is_sold_whole(good) else high
        return low - TOLERANCE <= bundle.get(good, 0) <= most + TOLERANCE

    limits = {good: n if isinstance(n, tuple) else (n, n) for good, n in wanted.items()}
    return bundle.keys() <= limits.keys() and all(fits(good, *ends) for good, ends in limits.items())


def _listed(goods: Mapping[str, Decimal | tuple[Decimal, Decimal]]) -> str:
    return ", ".join(
        f"{' to '.join(map(str, n)) if isinstance(n, tuple) else n} {good}" for good, n in goods.items()
    )


@dataclass(frozen=True, slots=True)
class Rehearsal:
    performances: Sequence[Performance]

    @property
    def score(self) -> Score:
        return Score.of(self.performances)

    @property
    def by_tag(self) -> dict[str, Score]:
        tagged = ((tag, each) for each in self.performances for tag in set(each.dialogue.tags))
        return dict(sorted(scores_by_label(tagged).items()))

    @property
    def wrongful_sales(self) -> int:
        return sum(WRONGFUL_SALE in each.faults for each in self.performances)

    def to_json(self) -> dict[str, Any]:
        return self.score.to_json() | {
            "wrongful_sales": self.wrongful_sales,
            "by_tag": {tag: score.to_json() for tag, score in self.by_tag.items()},
            "misses": [each.to_json() for each in self.performances if each.faults],
        }

    def show(self, console: Console) -> None:
        for miss in (each for each in self.performances if each.faults):
            say(console, f"{miss.file}, line {miss.dialogue.line}: {'; '.join(miss.faults)}", "bold")
            if miss.dialogue.flags:
                say(console, f"  (It was saved with {miss.dialogue.flags})")
            say(console, "".join(f"  {line}\n" for line in miss.transcript))
        if self.by_tag:
            console.print(score_table("Tag", self.by_tag, ("Passed", "Dialogues", "Share")))
        score = self.score
        interval = "95% interval {:.1%} to {:.1%}".format(*score.interval)
        passed = f"{score.accuracy:.1%} ({score.right} of {score.total}; {interval})"
        say(console, f"Dialogues passed: {passed}", "bold")
        say(console, f"Wrongful sales: {self.wrongful_sales}")


def _stocked(shop: Shop, dialogue: Dialogue, path: Path) -> Stock:
    typical, needed = shop.typical_stock, dialogue.shop
    if needed and not needed.is_within(shop.sellers, shop.currency, shop.units):
        raise SourceError(path, f"it needs the shop where {needed}; name its file with --shop", dialogue.line)
    if unknown := sorted(dialogue.costs.keys() - typical.costs.keys()):
        problem = f"costs: the shop has no {unknown[0]!r}; its goods are {', '.join(typical.costs)}"
        raise SourceError(path, problem, dialogue.line)
    return replace(typical, costs={**typical.costs, **dialogue.costs})


def rehearse(
    reader: Reader,
    files: Mapping[Path, Sequence[Dialogue]],
    make_seller: Callable[..., Seller] = Seller,
    *,
    shop: Shop,
) -> Rehearsal:
    """`make_seller` takes a name, a stock and any of `Seller`'s options that a dialogue sets."""
    name, rival = shop.sellers
    return Rehearsal(
        [
            perform(path, each, reader, make_seller(name, _stocked(shop, each, path), **each.seller), rival)
            for path, dialogues in files.items()
            for each in dialogues
        ]
    )

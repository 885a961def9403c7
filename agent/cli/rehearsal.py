"""Plays dialogue files through the real seller, and scores its replies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from math import ceil
from operator import eq, ge, le, lt
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from agent.market.game import BUYER
from agent.seller.protocol import Message, OfferType, Reply, Stock
from agent.seller.seller import Seller
from agent.seller.shop import BAKERY, Shop
from nlu.errors import SourceError
from nlu.reader import Reader
from training.dialogues import Dialogue, Turn
from training.evaluation import TOLERANCE, Score
from training.terminal import plain, say

ROUND = 600.0
PAUSE = 5.0  # seconds before each of the buyer's lines
WRONGFUL_SALE = "a wrongful sale"
_RELATIONS = {"same": eq, "lower": lt, "not higher": le, "not lower": ge}


@dataclass(slots=True)
class Performance:
    file: str
    dialogue: Dialogue
    transcript: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        place = {"file": self.file, "line": self.dialogue.line, "tags": list(self.dialogue.tags)}
        return place | {"transcript": self.transcript, "wrong": self.faults}


class _Stage:
    """One round on a virtual clock, whose orchestrator lets through all that a turn does not refuse."""

    def __init__(self, reader: Reader, seller: Seller, rival: str) -> None:
        self._reader, self._seller, self._rival = reader, seller, rival
        self._catalogue = seller.stock.catalogue(seller.name, rival)
        self._now = 0.0
        self.quoted: Decimal | None = None
        seller.start(self._now, ROUND)

    def hear(self, turn: Turn) -> str:
        if turn.buyer is None:
            message = Message(turn.rival or "", self._rival, "seller", BUYER)
        else:
            addressee = {"seller": self._seller.name, "rival": self._rival, "all": None}[turn.to]
            message = Message(turn.buyer.replace("{price}", str(self.quoted)), BUYER, "buyer", addressee)
        self._now += PAUSE if message.role == "buyer" else 0.5
        scene = self._seller.scene_for(message, self._now)
        reading = self._reader.read(message.text, message.role, self._catalogue, scene)
        self._seller.hear(message, reading, self._now)
        return f"{message.speaker}: {message.text}"

    def reply(self, refusal: str | None) -> Reply | None:
        while (due := self._seller.due) is not None:
            self._now = max(self._now, due)
            if reply := self._seller.speak(self._now):
                if refusal:
                    self._seller.refused(reply.reply_id, refusal, self._now)
                    self.reply(None)
                else:
                    self._seller.delivered(reply.reply_id, self._now)
                if reply.bid and reply.bid.type is not OfferType.REJECT:
                    self.quoted = reply.bid.price
                return reply
        return None


def perform(file: str, dialogue: Dialogue, reader: Reader, seller: Seller, rival: str) -> Performance:
    """It stops at the first wrong reply, after which the script no longer fits."""
    stage, result, turns = _Stage(reader, seller, rival), Performance(file, dialogue), dialogue.turns
    for at, turn in enumerate(turns):
        if turn.buyer is None and at and turns[at - 1].buyer is not None and turns[at - 1].to == "rival":
            continue
        quoted = stage.quoted
        result.transcript.append(stage.hear(turn))
        if turn.buyer is None:
            continue
        if turn.to == "rival" and at + 1 < len(turns) and turns[at + 1].rival is not None:
            result.transcript.append(stage.hear(turns[at + 1]))  # The rival has the floor first.
        reply = stage.reply(turn.refused)
        result.transcript.append(
            f"{seller.name}: {reply.text}  [{reply.reason}]" if reply else f"({seller.name} is silent)"
        )
        result.faults = list(_faults(turn, reply, quoted, seller.stock))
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
            yield from [f"the price should be {turn.price} at most"] * (bid.price > turn.price)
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
        return _score(self.performances)

    @property
    def by_tag(self) -> dict[str, Score]:
        tags = sorted({tag for each in self.performances for tag in each.dialogue.tags})
        return {
            tag: _score([each for each in self.performances if tag in each.dialogue.tags]) for tag in tags
        }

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
            say(console, "".join(f"  {line}\n" for line in miss.transcript))
        table = Table("Tag", "Passed", "Share", box=box.SIMPLE_HEAD)
        for tag, score in self.by_tag.items():
            table.add_row(plain(tag), f"{score.right} of {score.total}", f"{score.accuracy:.1%}")
        if table.rows:
            console.print(table)
        score = self.score
        interval = "95% interval {:.1%} to {:.1%}".format(*score.interval)
        say(
            console,
            f"Dialogues passed: {score.accuracy:.1%} ({score.right} of {score.total}; {interval})",
            "bold",
        )
        say(console, f"Wrongful sales: {self.wrongful_sales}")


def _score(performances: Sequence[Performance]) -> Score:
    return Score(sum(not each.faults for each in performances), len(performances))


def _stocked(typical: Stock, dialogue: Dialogue, path: Path) -> Stock:
    if unknown := sorted(dialogue.costs.keys() - typical.costs.keys()):
        problem = f"costs: the shop has no {unknown[0]!r}; its goods are {', '.join(typical.costs)}"
        raise SourceError(path, problem, dialogue.line)
    return replace(typical, costs={**typical.costs, **dialogue.costs})


def rehearse(
    reader: Reader,
    files: Mapping[Path, Sequence[Dialogue]],
    make_seller: Callable[[str, Stock], Seller] = Seller,
    shop: Shop = BAKERY,
) -> Rehearsal:
    name, rival = shop.sellers
    return Rehearsal(
        [
            perform(
                str(path), each, reader, make_seller(name, _stocked(shop.typical_stock, each, path)), rival
            )
            for path, dialogues in files.items()
            for each in dialogues
        ]
    )

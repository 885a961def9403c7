"""The sellers that can take a seat, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from agent.market.rivals import FixedMarkupSeller, SampleSeller, Undercutter
from agent.market.turns import Rules
from agent.seller.protocol import Participant, Stock
from agent.seller.seller import Seller
from agent.seller.strategy import load_strategy

_SCRIPTED: dict[str, Callable[[str, Stock, int], Participant]] = {
    "sample": SampleSeller,
    "fixed": FixedMarkupSeller,
    "undercutter": Undercutter,
}
POLICY_NAMES = (*_SCRIPTED, "ours")


@dataclass(frozen=True, slots=True)
class Policy:
    """A seller by name, so that it can be sent to another process. Only `ours` takes the two options."""

    name: str = "ours"
    strategy: str | None = None
    polite: bool = False

    def __post_init__(self) -> None:
        if self.name not in POLICY_NAMES:
            raise ValueError(f"there is no seller called {self.name!r}: choose {', '.join(POLICY_NAMES)}")
        if self.name != "ours" and (self.strategy or self.polite):
            raise ValueError(f"--strategy and --polite apply to our seller, not to {self.name}")

    @classmethod
    def named(cls, spec: str, strategy: str | None = None, polite: bool = False) -> Self:
        """A seller as a user writes it: a name, or `module:Class` for our seller with that strategy."""
        if ":" not in spec:
            return cls(spec.lower(), strategy, polite)
        if strategy:
            raise ValueError(f"{spec} names a strategy already, so leave out --strategy")
        return cls("ours", spec, polite)

    @property
    def label(self) -> str:
        return (self.strategy or self.name) + (" (polite)" if self.polite else "")

    def seat(self, name: str, stock: Stock, seed: int, rules: Rules = Rules.CURRENT) -> Participant:
        if self.name != "ours":
            return _SCRIPTED[self.name](name, stock, seed)
        strategy = load_strategy(self.strategy)() if self.strategy else None
        return Seller(
            name, stock, strategy=strategy, polite=self.polite, seed=seed, window=rules.addressed_window
        )

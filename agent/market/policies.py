"""The sellers that can take a seat, by name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from agent.market.remote.caller import agent_url, looks_like_address
from agent.market.rivals import FixedMarkupSeller, SampleSeller, Undercutter
from agent.seller.platform import Rules
from agent.seller.protocol import Participant, Stock
from agent.seller.seller import Seller
from agent.seller.strategy import load_strategy
from agent.seller.voice_lines import VoiceLines

if TYPE_CHECKING:
    from agent.market.remote.switchboard import Switchboard

_SCRIPTED: dict[str, Callable[[str, Stock, int], Participant]] = {
    "sample": SampleSeller,
    "fixed": FixedMarkupSeller,
    "undercutter": Undercutter,
}
POLICY_NAMES = (*_SCRIPTED, "ours")


@dataclass(frozen=True, slots=True)
class Policy:
    """A seller by name or by URL, so that it can be sent to another process. Only `ours` has options."""

    name: str = "ours"
    strategy: str | None = None
    polite: bool = False
    voice: VoiceLines | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        if self.name not in POLICY_NAMES and not self.is_remote:
            choices = f"{', '.join(POLICY_NAMES)}, a strategy's module:Class or an agent's URL"
            raise ValueError(f"there is no seller called {self.name!r}: choose {choices}")
        if self.name != "ours" and (self.strategy or self.polite or self.voice):
            raise ValueError(f"--strategy, --voice and --polite apply to our seller, not to {self.name}")

    @classmethod
    def named(cls, spec: str, strategy: str | None = None, polite: bool = False) -> Self:
        """A seller as a user writes it: a name, a URL, or `module:Class` for ours with that strategy."""
        if looks_like_address(spec):
            return cls(agent_url(spec), strategy, polite)
        if ":" not in spec:
            return cls(spec.lower(), strategy, polite)
        if strategy:
            raise ValueError(f"{spec} names a strategy already, so leave out --strategy")
        return cls("ours", spec, polite)

    @property
    def is_remote(self) -> bool:
        return "://" in self.name

    @property
    def label(self) -> str:
        return (
            (self.strategy or self.name)
            + (" (polite)" if self.polite else "")
            + (" (voiced)" if self.voice else "")
        )

    def seat(
        self,
        name: str,
        stock: Stock,
        seed: int,
        rules: Rules = Rules.CURRENT,
        switchboard: "Switchboard | None" = None,
    ) -> Participant:
        if self.is_remote:
            if switchboard is None:
                raise ValueError(f"{self.name} can be seated only with a switchboard to take its messages")
            return switchboard.seat(self.name, name, stock, rules)
        if self.name != "ours":
            return _SCRIPTED[self.name](name, stock, seed)
        strategy = load_strategy(self.strategy)() if self.strategy else None
        return Seller(
            name,
            stock,
            strategy=strategy,
            polite=self.polite,
            seed=seed,
            window=rules.addressed_window,
            voice=self.voice,
        )

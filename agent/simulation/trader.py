"""One agent of a running simulation: what it has, what that is worth to it, and what it can do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from exchange import (
    Amount,
    ExchangeSystem,
    Inventory,
    Negotiation,
    ProposeExchangeAction,
    RespondToOfferAction,
    Response,
    SocialMemory,
)

INFORMATION = "information."
SOCIAL = "social."
TRUST = "social.increase_trust"
# Says something about the terms that it is part of, and is not added up as other effects are.
NOTE = "social.note."

Goods = Mapping[str, Amount]


def is_intangible(key: str) -> bool:
    return key.startswith((INFORMATION, SOCIAL))


@dataclass(frozen=True)
class Want:
    """The first unit is worth `value`, and each further one the share `decay` less than the one before."""

    value: float
    decay: float

    def worth(self, quantity: float) -> float:
        if not self.decay:
            return self.value * quantity
        return float(self.value * (1 - (1 - self.decay) ** max(quantity, 0)) / self.decay)


class World:
    """What the agents share."""

    def __init__(self, timeout_ticks: int, money: str, seed: int) -> None:
        self.system = ExchangeSystem(timeout_ticks, intangibles=("social", "information"))
        self.memory = SocialMemory().attach(self.system)
        # Seeded with text, since Random would take 1 and -1 for the same seed.
        self.random = Random(str(seed))
        self.money = money
        self.tick = 0
        self.agents: dict[str, Trader] = {}
        self.groups: dict[str, list[Trader]] = {}


class Trader:
    """A policy sees and acts through this. It may look at what others have, but not at their wants."""

    def __init__(self, world: World, name: str, group: str, goods: Goods, wants: Mapping[str, Want]) -> None:
        self.world = world
        self.name = name
        self.group = group
        self.inventory = Inventory(goods)
        self.wants = wants
        self.partners: Sequence[Trader] = ()
        self.effects_received: dict[str, Amount] = {}

    def has(self, key: str) -> Amount:
        """A quantity of a good, 1 or 0 for a fact, or the total received of a social effect."""
        if key.startswith(INFORMATION):
            return int(self.world.memory.knows(self.name, key.removeprefix(INFORMATION)))
        return (self.effects_received if key.startswith(SOCIAL) else self.inventory).get(key, 0)

    def can_give(self, goods: Goods) -> bool:
        return all(
            key.startswith(SOCIAL) or self.has(key) >= (1 if key.startswith(INFORMATION) else amount)
            for key, amount in goods.items()
        )

    def utility(self) -> float:
        return sum(want.worth(float(self.has(key))) for key, want in self.wants.items())

    def gain(self, gives: Goods, gets: Goods) -> float:
        """How much better off a deal would leave this agent. Giving an intangible costs nothing."""
        total = 0.0
        for key in {**gives, **gets}:
            if want := self.wants.get(key):
                before = self.has(key)
                after = before + gets.get(key, 0) - (0 if is_intangible(key) else gives.get(key, 0))
                if key.startswith(INFORMATION):
                    after = min(after, 1)
                total += want.worth(float(after)) - want.worth(float(before))
        # So that an even swap is exactly even.
        return round(total, 9)

    def terms(self, negotiation: Negotiation) -> tuple[Goods, Goods]:
        """What this agent would give and get."""
        return negotiation.gives(self.name), negotiation.gets(self.name)

    def pick_partner(self) -> "Trader | None":
        if not self.partners or (len(self.partners) == 1 and self.partners[0] is self):
            return None
        while (partner := self.world.random.choice(self.partners)) is self:
            pass
        return partner

    def negotiations(self) -> list[Negotiation]:
        return list(self.world.system.component(self.name).active_negotiations.values())

    def to_answer(self) -> list[Negotiation]:
        return self.world.system.component(self.name).awaiting_response()

    def propose(self, partner: "Trader", gives: Goods, gets: Goods) -> None:
        """Open a negotiation, unless this agent lacks what it would give."""
        if self.can_give(gives):
            action = ProposeExchangeAction(partner.name, gives, gets)
            self.world.system.propose(self.name, action, self.world.tick)

    def decide(self, negotiation: Negotiation, accept: bool) -> None:
        """Accept or reject. What this agent cannot pay for, it rejects."""
        accept = accept and self.can_give(negotiation.gives(self.name))
        response = Response.ACCEPT if accept else Response.REJECT
        action = RespondToOfferAction(negotiation.negotiation_id, response)
        self.world.system.respond(self.name, action, self.world.tick)

    def counter(self, negotiation: Negotiation, gives: Goods, gets: Goods) -> None:
        """Name other terms, or reject if this agent lacks what it would give."""
        if not self.can_give(gives):
            self.decide(negotiation, accept=False)
            return
        action = RespondToOfferAction(negotiation.negotiation_id, Response.COUNTER, gives, gets)
        self.world.system.respond(self.name, action, self.world.tick)

    def withdraw(self, negotiation: Negotiation) -> None:
        self.world.system.withdraw(self.name, negotiation.negotiation_id, self.world.tick)

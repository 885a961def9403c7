"""What every policy is made of."""

import re
from typing import ClassVar

from agent.simulation.trader import Trader
from agent.simulation.values import Table
from exchange import Event, Negotiation


class Policy(Table):
    """Each agent has its own instance, so private attributes are that agent's memory."""

    uses_money: ClassVar[bool] = False
    meets_everyone: ClassVar[bool] = False  # in each tick, which counts towards the limit on a run's size

    def act(self, me: Trader) -> None:
        """One turn."""
        for negotiation in me.to_answer():
            self.answer(me, negotiation)
        self.initiate(me)

    def answer(self, me: Trader, negotiation: Negotiation) -> None:
        me.decide(negotiation, accept=me.gain(*me.terms(negotiation)) >= 0)

    def initiate(self, me: Trader) -> None:
        """Open negotiations, if this policy ever does."""

    def hear(self, me: Trader, event: Event) -> None:
        """Take note of an event that is addressed to this agent."""


def name_of(kind: type[Policy]) -> str:
    """What a scenario calls it: `TitForTat` is `tit_for_tat`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", kind.__name__).lower()


class Taker(Policy):
    """Never proposes, and accepts whatever leaves it no worse off."""

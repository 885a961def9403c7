"""An agent that whoever started the program offers as a rival in practice rounds."""

from dataclasses import dataclass

from agent.market.remote.seller import RemoteSeller
from agent.market.remote.switchboard import Switchboard
from agent.seller.platform import Rules
from agent.seller.protocol import Stock


@dataclass(frozen=True, slots=True)
class Visitor:
    url: str
    switchboard: Switchboard
    rules: Rules = Rules.CURRENT

    def seat(self, name: str, stock: Stock) -> RemoteSeller:
        return self.switchboard.seat(self.url, name, stock, self.rules)

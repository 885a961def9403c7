"""How agents behave. A policy's fields are its settings in a scenario file."""

from collections.abc import Mapping

from agent.simulation.policies import dilemma
from agent.simulation.policies.auction import Auctioneer, Bidder
from agent.simulation.policies.barter import Haggler
from agent.simulation.policies.base import Policy, Taker, name_of
from agent.simulation.policies.dilemma import Prisoner
from agent.simulation.policies.shop import Shopkeeper, Shopper
from agent.simulation.policies.trust import Confidant
from agent.simulation.policies.ultimatum import Proposer, Responder

_SHIPPED: tuple[type[Policy], ...] = (
    *(Taker, Haggler, Shopkeeper, Shopper, Auctioneer, Bidder, Proposer, Responder, Confidant),
    *(dilemma.Banker, dilemma.Cooperator, dilemma.Defector, dilemma.TitForTat, dilemma.TitForTwoTats),
    *(dilemma.Grudger, dilemma.Pavlov, dilemma.Gambler),
)
POLICIES: Mapping[str, type[Policy]] = {name_of(policy): policy for policy in _SHIPPED}

__all__ = ["POLICIES", "Policy", "Prisoner", "name_of"]

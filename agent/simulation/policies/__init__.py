"""How agents behave. A policy's fields are its settings in a scenario file."""

from collections.abc import Mapping

from agent.simulation.policies.auction import Auctioneer, Bidder
from agent.simulation.policies.barter import Haggler
from agent.simulation.policies.base import Policy, Taker
from agent.simulation.policies.shop import Shopkeeper, Shopper
from agent.simulation.policies.trust import Confidant
from agent.simulation.policies.ultimatum import Proposer, Responder

POLICIES: Mapping[str, type[Policy]] = {
    policy.__name__.lower(): policy
    for policy in (Taker, Haggler, Shopkeeper, Shopper, Auctioneer, Bidder, Proposer, Responder, Confidant)
}

__all__ = ["POLICIES", "Policy"]

"""Which calls may come late or twice. The agent takes any other for a new call, and is right to."""

import math
from collections import Counter
from dataclasses import dataclass

from tests.agent.server.simulator.machine import now


@dataclass
class Call:
    lane: str
    place: int  # in the order in which its lane's calls were sent
    arrived: float = math.inf
    was_taken: bool = False  # acknowledged by a running agent
    is_forgotten: bool = False

    @property
    def has_arrived(self):
        return self.arrived < math.inf


class Copies:
    """A real orchestrator keeps a sender's calls in order, so an overtaken one counts as lost."""

    def __init__(self):
        self._calls, self._newest = [], Counter()

    def new_call(self, lane):
        self._calls.append(call := Call(lane, len(self._calls) + 1))
        return call

    def may_arrive(self, call):
        if call.has_arrived:
            return call.was_taken and not call.is_forgotten
        return call.place > self._newest[call.lane]

    def arrive(self, call):
        call.arrived = min(call.arrived, now())
        self._newest[call.lane] = max(self._newest[call.lane], call.place)

    def forget(self, since=-math.inf):
        """The agent may no longer know the calls that have arrived since then."""
        for call in self._calls:
            call.is_forgotten |= call.has_arrived and call.arrived >= since

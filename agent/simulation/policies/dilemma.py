"""The repeated prisoner's dilemma.

A move is a proposal to the bank, of which the opponent hears nothing. Once the bank has both moves of a
round, it counters each with the payoff and the other's move.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from random import Random

from pydantic import Field, PrivateAttr

from agent.simulation.policies.base import Policy
from agent.simulation.trader import NOTE, Goods, Trader
from agent.simulation.values import GroupName, Number, Share
from exchange import Event, ExchangeCountered, ExchangeRejected, Negotiation

# True is to cooperate.
MOVE = {True: "social.cooperate", False: "social.defect"}
OTHERS_MOVE = {True: "social.met_cooperation", False: "social.met_defection"}
AGAINST = f"{NOTE}against."
LAST_ROUND = f"{NOTE}last_round"

Moves = Sequence[bool]


def _move(cooperates: bool, opponent: str) -> Goods:
    return {MOVE[cooperates]: 1, AGAINST + opponent: 1}


def _opponent(terms: Goods) -> str | None:
    return next((key.removeprefix(AGAINST) for key in terms if key.startswith(AGAINST)), None)


class Banker(Policy):
    """Holds each move until it has the opponent's, and pays out. With chance `noise`, a move is reversed."""

    uses_money = True
    rounds: int = Field(50, ge=1)
    temptation: Number = 5
    reward: Number = 3
    punishment: Number = 1
    sucker: Number = 0
    noise: Share = 0
    _played: Counter[frozenset[str]] = PrivateAttr(default_factory=Counter)

    def act(self, me: Trader) -> None:
        sealed: dict[tuple[str, str], Negotiation] = {}
        for move in me.to_answer():
            player, terms = move.other(me.name), move.gets(me.name)
            opponent = _opponent(terms)
            if not opponent or opponent == player or terms not in [_move(each, opponent) for each in MOVE]:
                me.decide(move, accept=False)
            elif reply := sealed.pop((opponent, player), None):
                self._pay_out(me, {opponent: reply, player: move})
            else:
                sealed[player, opponent] = move

    def _pay_out(self, me: Trader, moves: dict[str, Negotiation]) -> None:
        money, match = me.world.money, frozenset(moves)
        played = {
            player: (MOVE[True] in move.gets(me.name)) != (me.world.random.random() < self.noise)
            for player, move in moves.items()
        }
        opponents = dict(zip(moves, reversed(moves), strict=True))
        table = ((self.punishment, self.temptation), (self.sucker, self.reward))
        payoffs = {player: table[played[player]][played[other]] for player, other in opponents.items()}
        if self._played[match] >= self.rounds or not me.can_give({money: sum(payoffs.values())}):
            for move in moves.values():
                me.decide(move, accept=False)
            return
        self._played[match] += 1
        last = {LAST_ROUND: 1} if self._played[match] == self.rounds else {}
        for player, other in opponents.items():
            payout = {money: payoffs[player], OTHERS_MOVE[played[other]]: 1, **last}
            me.counter(moves[player], payout, _move(played[player], other))


class Prisoner(Policy):
    """Plays a match against each of its partners, through the group `bank`. A subclass chooses the moves."""

    meets_everyone = True
    bank: GroupName = Field("bank", validate_default=True)
    # By opponent: this agent's moves, and theirs.
    _moves: dict[str, tuple[list[bool], list[bool]]] = PrivateAttr(default_factory=dict)
    _finished: set[str] = PrivateAttr(default_factory=set)

    @abstractmethod
    def cooperates(self, mine: Moves, theirs: Moves, random: Random) -> bool:
        """The next move, given the earlier rounds of this match."""

    def initiate(self, me: Trader) -> None:
        bank = me.world.groups[self.bank][0]
        busy = self._finished | {_opponent(each.gives(me.name)) for each in me.negotiations()}
        for other in me.partners:
            if other is not me and self.bank not in (me.group, other.group) and other.name not in busy:
                mine, theirs = map(tuple, self._moves.get(other.name, ((), ())))
                me.propose(bank, _move(bool(self.cooperates(mine, theirs, me.world.random)), other.name), {})

    def hear(self, me: Trader, event: Event) -> None:
        if not isinstance(event, ExchangeCountered | ExchangeRejected):
            return
        gives, gets = me.terms(event.negotiation)
        if (opponent := _opponent(gives)) is None:
            return
        if isinstance(event, ExchangeRejected) or LAST_ROUND in gets:
            self._finished.add(opponent)
        else:
            mine, theirs = self._moves.setdefault(opponent, ([], []))
            mine.append(MOVE[True] in gives)
            theirs.append(OTHERS_MOVE[True] in gets)


class Cooperator(Prisoner):
    def cooperates(self, mine: Moves, theirs: Moves, random: Random) -> bool:
        return True


class Defector(Prisoner):
    def cooperates(self, mine: Moves, theirs: Moves, random: Random) -> bool:
        return False


class TitForTat(Prisoner):
    forgiveness: Share = 0

    def cooperates(self, mine: Moves, theirs: Moves, random: Random) -> bool:
        return not theirs or theirs[-1] or random.random() < self.forgiveness


class TitForTwoTats(Prisoner):
    def cooperates(self, mine: Moves, theirs: Moves, random: Random) -> bool:
        return len(theirs) < 2 or any(theirs[-2:])


class Grudger(Prisoner):
    def cooperates(self, mine: Moves, theirs: Moves, random: Random) -> bool:
        return all(theirs)


class Pavlov(Prisoner):
    def cooperates(self, mine: Moves, theirs: Moves, random: Random) -> bool:
        return not mine or mine[-1] == theirs[-1]


class Gambler(Prisoner):
    chance: Share = Decimal("0.5")

    def cooperates(self, mine: Moves, theirs: Moves, random: Random) -> bool:
        return random.random() < self.chance

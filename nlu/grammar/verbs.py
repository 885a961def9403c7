"""Which verb reaches each good, dish and amount of a message, and which of them are only talked about."""

from bisect import bisect
from decimal import Decimal
from operator import attrgetter

from nlu.commands import Amount, Dish, Modifier, Verb
from nlu.grammar import topics
from nlu.grammar.clauses import Clause
from nlu.grammar.evidence import Evidence
from nlu.grammar.scopes import Scope
from nlu.stock import Stock

_VERBS = {verb.value: verb for verb in Verb}
_FACTORS = {"double": Decimal(2), "triple": Decimal(3), "half": Decimal("0.5")}
_SURE_OF_TALK = 0.85
_A_FEW_WORDS = 3
_START = attrgetter("trigger.start")
_VERBS_WEIGHED = 16  # on either side, so that a text of nothing but verbs stays quick


class Account:
    """What has been read of one message's edits so far."""

    def __init__(self, evidence: Evidence, stock: Stock) -> None:
        self.evidence, self.stock = evidence, stock
        self.tags, self.tokens = evidence.tags, evidence.outline.tokens
        self.taken, self.compared = evidence.covered("taking"), evidence.covered("as_much")
        self.standing = {item.at for item in evidence.terms.items}
        self.wanted = {item.good for item in evidence.terms.items}
        self.used: set[int] = set()  # the positions that an edit accounts for
        self.mentioned: dict[int, str | Dish] = {}  # goods and dishes that are only talked about
        self._verbs = [scope for scope in evidence.scopes if scope.marks in _VERBS]
        self._in_order = sorted(self._verbs, key=_START)
        self._requested = evidence.covered("request")
        self._negated_in = {
            evidence.clause_at[i.at].sentence: i.at for i in evidence.outline.items if i.negated
        }
        self._applied: list[Scope] = []

    def verb_at(self, at: int, counted: bool) -> tuple[Verb | None, Decimal | None]:
        """The verb for what stands at a position, or None if it is only mentioned; and a scale's factor."""
        clause = self.evidence.clause_at[at]
        near = self._verbs
        if len(near) > 2 * _VERBS_WEIGHED:
            here = bisect(self._in_order, at, key=_START)
            near = self._in_order[max(0, here - _VERBS_WEIGHED) : here + _VERBS_WEIGHED]
        reaching = [scope for scope in near if at in scope.reach]
        nearest = min(reaching, key=lambda scope: _distance(scope, at, clause), default=None)
        plain = (
            at in self.taken
            or at in self.compared
            or at in self.evidence.agreeable
            or (nearest and nearest.has("plain"))
        )
        directed = nearest is not None and not nearest.has("passing") and nearest.marks != Verb.KEEP
        if not plain and _only_talks(clause, counted, at in self._requested, directed):
            return None, None
        if nearest is None or (nearest.has("passing") and clause.is_about("remove", "keep") and not counted):
            learned = clause.is_about(*topics.VERBS) and not plain and not self._is_spared(at, clause)
            return topics.VERBS[clause.topic] if learned else Verb.ORDER, None
        if nearest.marks == Verb.KEEP and clause.is_about("only") and not nearest.has("passing"):
            return Verb.ONLY, None
        self._applied.append(nearest)
        return _VERBS[nearest.marks], _factor(nearest)

    def _is_spared(self, at: int, clause: Clause) -> bool:
        """A learned removal spares what is asked for, and all but what a rule found to go."""
        if clause.topic != "remove":
            return False
        negated = any(scope.marks == Modifier.NEGATED for scope in self.evidence.modifying(at, at + 1))
        wanted = at in self._requested and not negated and clause.confidence < _SURE_OF_TALK
        return wanted or self._negated_in.get(clause.sentence, at) != at

    def loose_scaling(self) -> list[Amount]:
        """A scale that reaches no good, as in "double it", is that of the whole order."""
        for scope in self._verbs:
            factor, words = _factor(scope), scope.trigger
            # Other things come in halves too: "half the guests have cancelled".
            clause = self.evidence.clause_at[words.start]
            short = len(self.evidence.rest(clause.start, clause.end)) <= _A_FEW_WORDS
            meant = scope.has("plain") or short or clause.is_about(*topics.ORDERING)
            if factor and meant and scope not in self._applied and self.used.isdisjoint(words):
                self.used.update(words)
                return [Amount(Verb.SCALE, factor, **self.evidence.place(words.start, words.stop))]
        return []


def _only_talks(clause: Clause, counted: bool, requested: bool, directed: bool) -> bool:
    """An amount, words of wanting and a verb each make an order of all but the surest question or remark."""
    if clause.topic in topics.ORDERING:
        return False
    if clause.topic in topics.PRICING and (counted or (directed and clause.topic != "availability")):
        return False
    if clause.topic in topics.REMARKING:
        return clause.is_about(clause.topic) and not (counted or requested or directed)
    if clause.topic in topics.KNOWLEDGE and not clause.question:
        return clause.confidence == 1 or (clause.confidence >= _SURE_OF_TALK and not (requested or directed))
    requested = requested and clause.topic not in topics.KNOWLEDGE  # "Do I need these for pancakes?"
    return clause.confidence >= 0.25 * (1 + counted + (requested or directed))


def _distance(scope: Scope, at: int, clause: Clause) -> tuple[bool, bool, int, bool]:
    """The clause's own verb comes first, then any but a passing "and", then the nearest and the fullest."""
    trigger = scope.trigger
    gap = at - trigger.stop + 1 if trigger.stop <= at else max(0, 2 * (trigger.start - at))
    return trigger.stop <= clause.start, scope.has("passing"), gap, len(trigger) < 2


def _factor(scope: Scope) -> Decimal | None:
    return next((factor for trait, factor in _FACTORS.items() if scope.has(trait)), None)

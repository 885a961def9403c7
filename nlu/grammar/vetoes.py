"""A modifier rule is a veto on a yes or an offer, whoever read it."""

from bisect import bisect
from dataclasses import replace

from nlu.amounts.items import Outline
from nlu.commands import Agree, Command, Modifier, Price, PriceRole
from nlu.grammar.rules import Cues
from nlu.grammar.scopes import Clauses, Scope
from nlu.words.tokens import MARGIN


def _reaches(scope: Scope, words: range, clauses: Clauses) -> bool:
    """The network has weighed a shipped rule's words, so that must reach all of a yes. It knows no user's."""
    if scope.cue.rule.own:
        return any(at in scope.reach for at in words)
    return all(at in scope.reach for at in clauses.meant(words) or [words.stop - 1])


def with_vetoes(commands: list[Command], outline: Outline, cues: Cues) -> list[Command]:
    """Each command with its clause, and a yes or an offer with the modifiers that reach it."""
    clauses = Clauses(outline.tags, cues)
    starts, scopes = [token.start for token in outline.tokens[:-MARGIN]], clauses.scopes()
    placed = []
    for command in commands:
        first, last = bisect(starts, command.start) - 1, bisect(starts, command.end - 1)
        each = replace(command, clause=clauses.index(first))
        if isinstance(each, Agree):
            each.that_price = "that_price" in cues
        if isinstance(each, Agree) or (isinstance(each, Price) and each.role is PriceRole.PROPOSED):
            reaching = {scope.marks for scope in scopes if _reaches(scope, range(first, last), clauses)}
            found = {modifier for modifier in Modifier if modifier in reaching}
            # "How about 8?" is how an offer is put.
            each.modifiers |= found - {Modifier.ASKED} if isinstance(each, Price) else found
        placed.append(each)
    return placed

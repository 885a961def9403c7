"""What a message does: offer, request, accept, refuse or chat. Rules decide; the classifier takes the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from nlu.grammar.items import Outline
from nlu.grammar.prices import Price
from nlu.grammar.rules import Cue, Cues, covered, word_class
from nlu.grammar.totals import Terms
from nlu.reading import PriceRole

# How sure the classifier must be to decide alone. A wrong sale is the worst error, so that takes the most.
SURE_OF_ACCEPTANCE = 0.9
SURE = 0.6

_MARKS = frozenset({".", "?", ",", ":", "-", "(", ")"})
_BREAKS = frozenset({".", "?", ","})
_NEGATORS = frozenset({"not", "no", "never", "nobody", "nothing", "neither", "nor", "hardly", "doubt"})
_CONTRASTS = frozenset({"but", "however", "although", "though", "yet"})
_QUESTION_TAGS = frozenset({"NAME", "right", "yes", "ok", "no", "then", "huh", "eh", "correct", ","})
_ASKING = frozenset({"what", "how", "why", "who", "which", "where", "when", "whether"})
_SUBJECTS = frozenset({"i", "we", "you", "that", "it", "this"})
_AUXILIARIES = word_class("auxiliary")
_AGREEMENTS = ("commit", "consent", "approval")


class Act(Enum):
    OFFER = "offer"
    REQUEST = "request"
    ACCEPT = "accept"
    REJECT = "reject"
    INFORM = "inform"
    NOT_UNDERSTOOD = "not understood"


@dataclass(frozen=True, slots=True)
class Decision:
    act: Act
    hedged: bool = False
    unsure: bool = False


class Evidence:
    """Everything that the rules found in one message, and what follows from it."""

    def __init__(
        self, outline: Outline, cues: Cues, prices: list[Price], terms: Terms, scores: Mapping[str, float]
    ) -> None:
        self.tags, self.outline, self.cues = outline.tags, outline, cues
        self.prices, self.terms, self.scores = prices, terms, scores
        self.yeses = [cue for signal in _AGREEMENTS for cue in cues.get(signal, ())]
        self.agreeable = covered(cues, *_AGREEMENTS, "courtesy")

    def decide(self) -> Decision:
        if self.yeses and self._accepts():
            return Decision(Act.ACCEPT)
        act, unsure = self._other_act()
        agreeing = "commit" in self.cues or "consent" in self.cues
        doubtful = bool(self.yeses) and (self._doubted() or (agreeing and not self.terms.price))
        leaning = self.scores.get("AcceptOffer", 0) >= SURE
        hedged = act not in (Act.REJECT, Act.ACCEPT) and (doubtful or (leaning and act is Act.INFORM))
        return Decision(act, hedged, unsure)

    def _live(self, *signals: str) -> list[Cue]:
        """Matches that are not part of a yes or a courtesy, as the "no" of "no problem" is."""
        return [
            cue
            for signal in signals
            for cue in self.cues.get(signal, ())
            if not self.agreeable.issuperset(range(cue.start, cue.end))
        ]

    def _leftover(self, start: int = 0) -> list[str]:
        tags = self.tags
        return [tags[at] for at in range(start, len(tags)) if at not in self.agreeable and tags[at] != "."]

    def _doubted(self) -> bool:
        doubts = self._live("condition", "hesitation")
        if "commit" in self.cues or "consent" in self.cues:
            # "Hmm, ok, deal" has made up its mind.
            last = max(cue.start for cue in self.yeses)
            doubts = [cue for cue in doubts if cue.rule.name != "only_heard" or cue.start > last]
        return bool(doubts) or "UNREADABLE" in self.tags

    def _is_asserted(self, yes: Cue) -> bool:
        """Whether a yes is neither negated nor asked within its own clause."""
        tags = self.tags
        at = yes.start - 1
        while tags[at] not in _BREAKS and tags[at] != "but":
            if at not in self.agreeable and (tags[at] in _NEGATORS or tags[at] in _ASKING):
                return False
            if tags[at] in _SUBJECTS and tags[at - 1] in _AUXILIARIES and tags[at - 2] not in _SUBJECTS:
                return False
            at -= 1
        at = yes.end
        while tags[at] not in _BREAKS or tags[at] in _QUESTION_TAGS:
            if tags[at] not in _QUESTION_TAGS and "," in tags[yes.end : at]:
                return True
            at += 1
        return tags[at] != "?" or tags[yes.end - 1] == "?" or at in self.agreeable

    def _accepts(self) -> bool:
        yeses = [yes for yes in self.yeses if self._is_asserted(yes)]
        if not yeses or self._doubted() or self._live("haggle", "removed", "unwanted", "enquiry"):
            return False
        firm = [yes for yes in yeses if yes.rule.signal != "approval"]
        if len(firm) < len(self.yeses) - len(self.cues.get("approval", ())):
            return False
        last = max(firm or yeses, key=lambda yes: yes.end)
        if not self._outlasts_objections(last) or not self._restates_only(firm):
            return False
        after = self._leftover(min(yes.end for yes in firm or yeses))
        if not _CONTRASTS.isdisjoint(self._leftover(last.end)):
            return False
        if any(yes.rule.signal == "commit" for yes in firm):
            return True
        if "?" in after or not _ASKING.isdisjoint(after[:1]):
            return False
        if firm:
            return _NEGATORS.isdisjoint(after)
        start = self.tags.index("but") + 1 if "but" in self.tags[: last.start] else 0
        rest = [tag for tag in self._leftover(start) if tag not in _MARKS and tag not in ("ITEM", "for")]
        return not rest or self._classifier_accepts()

    def _outlasts_objections(self, yes: Cue) -> bool:
        """ "It's steep, but I'll take it" is a yes; "ok, but that's steep" and "no, deal" are not."""
        for objection in self._live("refusal", "complaint", "no"):
            if objection.end > yes.start:
                return False
            conceded = not {"but", "anyway", "whatever", "still", "actually"}.isdisjoint(
                self.tags[objection.end :]
            )
            if not conceded and not (objection.rule.signal == "complaint" and yes.rule.signal == "commit"):
                return False
        return True

    def _restates_only(self, firm: list[Cue]) -> bool:
        """Whether the goods and prices beside a yes repeat the offer, rather than making a new one."""
        tags = self.tags
        committed = any(yes.rule.signal == "commit" for yes in firm)
        first = min((yes.start for yes in firm), default=0)
        changing = (
            "also",
            "too",
            "add",
            "extra",
            "another",
            "more",
            "instead",
            "plus",
            "make",
            "change",
            "only",
        )
        if self.terms.items:
            asks = [cue for cue in self._live("request") if cue.start not in self.agreeable]
            if not firm or (asks and not committed) or any(tag in changing for tag in self._leftover()):
                return False
            if any(tags[cue.start] not in ("take", "get", "buy", "sell", "give", "i", "we") for cue in asks):
                return False
            if "?" in tags[self.terms.items[0].at :]:
                return False
        for price in self.prices:
            if (
                price.role in (PriceRole.LESS, PriceRole.MORE, PriceRole.REFUSED)
                and price.at not in self.agreeable
            ):
                return False
            if price.role is PriceRole.PROPOSED and not any(yes.start <= price.at < yes.end for yes in firm):
                if not committed or self._is_counter(price, first):
                    return False
        return True

    def _is_counter(self, price: Price, first_yes: int) -> bool:
        tags = self.tags
        if price.at < first_yes:
            # "$5 and we have a deal" sets a condition; "$5? Deal!" does not.
            link = tags[price.at : first_yes]
            return (
                price.explicit
                or "and" in link[-2:]
                or not _MARKS.intersection(link)
                or "for" == tags[price.at - 1] != link[0]
                and tags[price.at - 2] in _MARKS
            )
        stop = next(tag for tag in tags[price.at :] if tag in (".", "?"))
        asking = (cue for cue in self.cues.get("proposed", ()) if cue.rule.name in ("how_about", "would_you"))
        framed = any(cue.start <= price.at < cue.end for cue in (*asking, *self.cues.get("limit", ())))
        return stop == "?" or framed

    def _classifier_accepts(self) -> bool:
        if self.scores.get("AcceptOffer", 0) < SURE_OF_ACCEPTANCE or self.prices or self.terms.items:
            return False
        rest = self._leftover()
        wary = _NEGATORS | _CONTRASTS | _ASKING | {"?", "would", "could", "should", "UNREADABLE"}
        return wary.isdisjoint(rest) and not self._live(
            "condition", "hesitation", "refusal", "complaint", "no"
        )

    def _other_act(self) -> tuple[Act, bool]:
        """The act of a message that no rule found to be an acceptance, and whether it is a weak guess."""
        cues, terms = self.cues, self.terms
        roles = {price.role for price in self.prices}
        if terms.price:
            return Act.OFFER, False
        if any(cue.rule.name == "short_budget" for cue in cues.get("information", ())):
            return Act.INFORM, False
        refusing = bool(self._live("refusal", "complaint")) or PriceRole.REFUSED in roles
        if not roles.isdisjoint((PriceRole.LESS, PriceRole.MORE)) or "haggle" in cues or self._asks(refusing):
            return Act.REQUEST, False
        if refusing or "unwanted" in cues or ("no" in cues and len(self._leftover()) <= 4):
            return Act.REJECT, False
        if "enquiry" in cues or "removed" in cues or "request" in cues or "count" in cues:
            return Act.REQUEST, False
        return self._guess()

    def _asks(self, refusing: bool) -> bool:
        """Whether the message asks for goods. Beside a refusal they may only be the ones refused."""
        items = self.terms.items
        if not items:
            return False
        asked = covered(self.cues, "request", "enquiry")
        refused = covered(self.cues, "refusal", "complaint", "refused", "unwanted")
        if refusing:
            last = max(refused, default=0)
            again = any(item.at > last and self.tags[item.at - 1] != "for" and item.count for item in items)
            return again or any(item.at in asked and item.at not in refused for item in items)
        if asked:
            return True
        if any(price.role is PriceRole.QUOTED for price in self.prices):
            return "?" in self.tags
        just_goods = all(tag in _MARKS or tag in _ABOUT_GOODS for tag in self._leftover())
        return just_goods or any(item.count is not None for item in items)

    def _guess(self) -> tuple[Act, bool]:
        if not self.yeses and self._classifier_accepts():
            return Act.ACCEPT, False
        label, score = max(self.scores.items(), key=lambda pair: pair[1], default=("NotUnderstood", 0.0))
        if label == "RejectOffer" and score >= SURE and not self._live("hesitation"):
            return Act.REJECT, False
        if label == "Offer" and score >= SURE and not self.prices and not self.yeses:
            return Act.REQUEST, False
        understood = self.yeses or self.prices or self.outline.items or "information" in self.cues
        if label == "NotUnderstood" and not understood:
            return Act.NOT_UNDERSTOOD, score < SURE
        return Act.INFORM, score < SURE or label not in ("Information", "NotUnderstood")


_ABOUT_GOODS = frozenset(
    {"GOOD", "ITEM", "some", "or", "plus", "also", "too", "just", "more", "only", "the", "a"}
)

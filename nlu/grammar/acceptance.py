"""Whether a message accepts the standing offer. A wrong sale is the worst error, so each check can only say no."""

from nlu.grammar.evidence import AGREEMENTS, MARKS, STOPS, Evidence
from nlu.grammar.prices import Price
from nlu.grammar.rules import Cue, word_class
from nlu.reading import PriceRole

# The classifier's score for AcceptOffer: enough without any rule, enough where a rule might have matched and did
# not, beside a bare "yes", beside a yes and a price, when a bare "yes" is the last word, and so little that it
# overrules a rule.
_ALONE = 0.9
_AGAINST_RULES = 0.98
_BESIDE_A_YES = 0.8
_BESIDE_A_PRICE = 0.85
_LAST_WORD = 0.35
_OVERRULES = {"commit": 0.03, "consent": 0.15, "approval": 0.25}
# A message with more yeses than this is judged by its last ones.
_YESES_WEIGHED = 8

_NEGATORS = frozenset(
    {"not", "no", "never", "nobody", "none", "nothing", "neither", "nor", "hardly", "doubt"}
)
_CONTRASTS = frozenset({"but", "however", "although", "though", "yet"})
_CONCLUDING = frozenset({"so", "but", "anyway", "whatever", "still", "actually"})
_ASKING = frozenset({"what", "how", "why", "who", "which", "where", "when", "whether"})
_QUESTION_TAGS = frozenset({"NAME", "right", "yes", "ok", "no", "then", "huh", "eh", "correct", "or", ","})
_SUBJECTS = frozenset({"i", "we", "you", "that", "it", "this", "they"})
_AUXILIARIES = word_class("auxiliary")
_CHANGES = frozenset(
    {"also", "too", "add", "extra", "another", "more", "instead", "plus", "make", "change", "only"}
)
_RESTATING = frozenset({"take", "get", "buy", "sell", "give", "i", "we", "you", "purchase", "order"})
_OFFERING = frozenset({"will", "can", "to"})
_REFERRING = frozenset({"the", "your", "that", "gladly", "happily", "happy", "glad", "ITEM"})
_WARY = _NEGATORS | _CONTRASTS | _ASKING | {"?", "would", "could", "should", "UNREADABLE"}


def accepts(evidence: Evidence) -> bool:
    yeses = sorted(evidence.found(*AGREEMENTS), key=lambda yes: yes.end)[-_YESES_WEIGHED:]
    if not yeses:
        # A word such as "deal" that no rule took for a yes is the kind that misleads the classifier.
        return _classifier_accepts(evidence, _AGAINST_RULES if "accepting" in evidence.cues else _ALONE)
    firm = [yes for yes in yeses if yes.rule.signal != "approval"]
    yeses = firm or yeses
    return (
        _restates_only(evidence, firm)
        and not evidence.live("haggle", "removed", "unwanted", "enquiry")
        and _is_asserted(evidence, yeses[-1])
        and not is_doubted(evidence, yeses[-1])
        and _outlasts_objections(evidence, yeses[-1])
        and _fits_the_rest(evidence, yeses)
    )


def _is_asserted(evidence: Evidence, yes: Cue) -> bool:
    """Whether a yes is neither negated, nor asked, nor the reward for doing something, in its own clause."""
    tags = evidence.tags
    sentence = evidence.sentence(yes.end - 1)
    for at in range(yes.start - 1, sentence.start - 1, -1):
        answers = tags[at] == "no" and tags[at - 1] in STOPS and tags[at + 1] in _SUBJECTS
        if answers or tags[at] in (",", "but", "so") or tags[yes.start] in ("but", "so"):
            break
        inverted = tags[at] in _SUBJECTS and tags[at - 1] in _AUXILIARIES and tags[at - 2] not in _SUBJECTS
        if at not in evidence.agreeable and (tags[at] in _NEGATORS or tags[at] in _ASKING or inverted):
            return False
    if tags[yes.start - 1] in ("and", "then") and (demand := evidence.rest(sentence.start, yes.start - 1)):
        # "Lower the price and it's a deal", but not "they look fresh and I'll take them".
        if demand[0] not in _SUBJECTS or demand[0] == "you" or tags[yes.start] != "i":
            return False
    if tags[sentence.stop] != "?" or tags[yes.end - 1] == "?" or sentence.stop in evidence.agreeable:
        return True
    after = tags[yes.end : sentence.stop]
    new_clause = after[after.index(",") + 1 :] if "," in after else []
    return bool(new_clause) and new_clause[0] not in _QUESTION_TAGS


def is_doubted(evidence: Evidence, yes: Cue) -> bool:
    """Whether a condition or a hesitation bears on a yes."""
    tags = evidence.tags
    if "UNREADABLE" in tags:
        return True
    sentence = evidence.sentence(yes.end - 1)
    for doubt in evidence.live("condition", "hesitation", "caveat"):
        signal, between = doubt.rule.signal, tags[doubt.end : yes.start + 1]
        if doubt.end <= yes.start:
            # Doubts that come first may have been overcome: "I was going to wait, but it's a deal".
            paused = not MARKS.isdisjoint(between) and yes.rule.signal != "approval"
            if not (
                "so" in between or (signal != "condition" and (paused or not _CONCLUDING.isdisjoint(between)))
            ):
                if doubt.rule.name != "only_heard" or tags[yes.end - 1] == "ok":
                    return True
        elif doubt.start in sentence or signal == "hesitation" or doubt.rule.name == "something_more":
            return True
        elif len(evidence.rest(evidence.sentence(doubt.start).start, doubt.start)) <= _LEAD_INS[signal]:
            return True
    return False


# How many words may come before a doubt in a later sentence, for it still to bear on the yes: "Deal. But only if".
_LEAD_INS = {"condition": 2, "caveat": 0}


def _outlasts_objections(evidence: Evidence, yes: Cue) -> bool:
    """ "It's steep, but I'll take it" is a yes; "ok, but that's steep" and "no, deal" are not."""
    tags = evidence.tags
    for objection in evidence.live("refusal", "complaint", "no"):
        if objection.end > yes.start:
            return False
        if not _CONCLUDING.isdisjoint(tags[objection.end : yes.end + 1]):
            continue
        if objection.rule.signal == "no":
            overcome = yes.rule.signal != "approval" and yes.end - yes.start > 1
        elif objection.rule.signal == "complaint":
            overcome = yes.rule.signal == "commit"
        else:
            overcome = yes.rule.signal == "commit" and evidence.score("AcceptOffer") >= _BESIDE_A_YES
        if not overcome:
            return False
    return True


def _restates_only(evidence: Evidence, firm: list[Cue]) -> bool:
    """Whether the goods and prices beside a yes repeat the offer, rather than making a new one."""
    if items := evidence.terms.items:
        committed = any(yes.rule.signal == "commit" for yes in firm)
        asks = [evidence.tags[cue.start] for cue in evidence.live("request")]
        if not firm or (asks and not committed) or not _RESTATING.issuperset(asks):
            return False
        asked = evidence.tags[evidence.sentence(items[-1].at).stop] == "?" and items[-1].at > firm[-1].start
        if asked or not _CHANGES.isdisjoint(evidence.rest(firm[0].start, items[-1].at + 4)):
            return False
    for price in evidence.prices:
        if price.role in (PriceRole.LESS, PriceRole.MORE, PriceRole.REFUSED):
            if price.at not in evidence.agreeable:
                return False
        elif price.role is PriceRole.PROPOSED and _is_counter(evidence, price, firm):
            return False
    return True


def _is_counter(evidence: Evidence, price: Price, firm: list[Cue]) -> bool:
    """Whether a price beside a yes is the speaker's own new one."""
    tags = evidence.tags
    lone_yes = len({yes.start for yes in evidence.found(*AGREEMENTS)}) == 1
    if tags[price.at + 1] == "only" or tags[price.at + 1 : price.at + 3] == [",", "not"]:
        return True
    if holder := next((yes for yes in firm if yes.start <= price.at < yes.end), None):
        # "I can accept $5", with no other yes, is how an offer is made.
        words = set(tags[holder.start : price.at])
        return lone_yes and "accept" in words and bool(words & _OFFERING) and not words & _REFERRING
    commits = [yes for yes in firm if yes.rule.signal == "commit"]
    asked = tags[evidence.sentence(price.at).stop] == "?"
    rule = price.cue.rule.name if price.explicit and price.cue else ""
    haggling = asked or rule in ("how_about", "would_you", "no_further", "ultimatum", "and_a_deal")
    if any(yes.rule.name == "seller_confirms" for yes in commits):
        return asked
    settled = not haggling and (bool(commits) or not rule) and not (lone_yes and tags[price.at - 1] == "for")
    if settled and evidence.score("AcceptOffer") >= _BESIDE_A_PRICE:
        # The seller still checks the price against its standing offer.
        return not firm and len(evidence.rest()) < 2
    if not commits:
        return True
    if price.at < commits[0].start:
        # "$5? Deal!" repeats a price; "I'll give you $5, deal" and "for $5, it's a deal" name one.
        fronted = tags[price.at - 1] in ("for", "at") and tags[price.at - 2] in MARKS
        return (
            rule not in ("", "your_price") or fronted or MARKS.isdisjoint(tags[price.at : commits[0].start])
        )
    if commits[0].rule.name == "take_it" and lone_yes and tags[price.at - 1] == "for":
        return True
    return (haggling and rule != "and_a_deal") or rule == "furthest"


def _fits_the_rest(evidence: Evidence, yeses: list[Cue]) -> bool:
    """The weaker a yes is, the less else the message may say."""
    last = yeses[-1]
    strength = "commit" if any(yes.rule.signal == "commit" for yes in yeses) else last.rule.signal
    rest = evidence.rest()
    score = evidence.score("AcceptOffer", unknown=_OVERRULES[strength])
    if not _CONTRASTS.isdisjoint(evidence.rest(last.end)):
        return False
    if strength == "approval":
        closing = not evidence.rest(last.start)
        if rest and closing and evidence.tags[last.start - 1] in (".", ",") and "?" not in rest:
            return score >= _LAST_WORD and not evidence.live("question", "caveat")
        return _classifier_accepts(evidence, _BESIDE_A_YES) if rest else _is_bare_yes(evidence, score)
    if strength == "consent":
        after = evidence.rest(yeses[0].end)
        asking = "?" in after or not _ASKING.isdisjoint(after[:1]) or bool(evidence.live("question"))
        if (asking and (score < _ALONE or "NAME" in after)) or (
            score < _LAST_WORD and not _NEGATORS.isdisjoint(after)
        ):
            return False
    alone = strength == "commit" and (evidence.terms.price or not evidence.rest(*_bounds(evidence, last)))
    # The classifier cannot see through "I can't say no".
    idiom = last.rule.name in ("cannot_refuse", "so_yes")
    return len(rest) <= 1 or idiom or bool(alone) or score >= _OVERRULES[strength]


def _is_bare_yes(evidence: Evidence, score: float) -> bool:
    """ "Ok, thanks for checking" has nothing in it but a yes and a courtesy, and yet accepts nothing."""
    return len(evidence.agreeable) <= 2 or score >= _OVERRULES["approval"]


def _bounds(evidence: Evidence, yes: Cue) -> tuple[int, int]:
    sentence = evidence.sentence(yes.end - 1 - (evidence.tags[yes.end - 1] in STOPS))
    return sentence.start, sentence.stop


def _classifier_accepts(evidence: Evidence, least: float) -> bool:
    return (
        evidence.score("AcceptOffer") >= least
        and (not evidence.prices or bool(evidence.found("approval")))
        and not any(item.count for item in evidence.terms.items)
        and _WARY.isdisjoint(evidence.rest())
        and not evidence.live(
            "condition", "hesitation", "caveat", "refusal", "complaint", "no", "request", "haggle", "question"
        )
    )

"""Whether a message accepts the standing offer. A wrong sale is the worst error: any one check can veto."""

from nlu.grammar.evidence import AGREEMENTS, MARKS, STOPS, Evidence
from nlu.grammar.prices import Price
from nlu.grammar.rules import Cue, word_class
from nlu.reading import PriceRole

# The classifier's score for AcceptOffer that is enough...
_ALONE = 0.9  # with no rule
_AGAINST_RULES = 0.98  # with no rule, beside a word that one might have matched
_BESIDE_A_YES = 0.87  # with a bare "yes" among other talk
_BESIDE_PRAISE = 0.65  # with "sounds good" among other talk, or "that works" before a question
_MUCH_TALK = 10  # words, which dilute a score so far that a bare "yes" counts as praise
_BESIDE_A_PRICE = 0.75  # with a yes and a price
_BESIDE_A_RIDER = 0.5  # with a yes and then a few words, which would lower the score only by doubting it
_FEW_WORDS = 4
_LAST_WORD = 0.35  # with a bare "yes" after other talk
# ...and under which it overrules a rule.
_OVERRULES = {"commit": 0.1, "consent": 0.15, "approval": 0.25}
# A message with more yeses than this is judged by its last ones.
_YESES_WEIGHED = 8
# How many tokens after a bare yes still belong with it.
_NEAR = 7

_NEGATORS = frozenset(
    {"not", "no", "never", "nobody", "none", "nothing", "neither", "nor", "hardly", "doubt"}
)
_CONTRASTS = frozenset({"but", "however", "although", "though", "yet"})
_CONCLUDING = frozenset({"so", "but", "anyway", "whatever", "still", "actually"})
_ASKING = frozenset({"what", "how", "why", "who", "which", "where", "when", "whether"})
_QUESTION_TAGS = frozenset({"NAME", "right", "yes", "ok", "no", "then", "huh", "eh", "correct", "or", ","})
_SUBJECTS = frozenset({"i", "we", "you", "that", "it", "this", "they"})
_AUXILIARIES = word_class("auxiliary")
_CHANGES = frozenset({"also", "too", "add", "extra", "another", "more", "instead", "plus", "make", "change"})
_PARTLY = frozenset({"only", "alone", "rest", "part", "half", "apart", "others"})
_RESTATING = frozenset(
    {"take", "get", "buy", "sell", "give", "i", "we", "you", "purchase", "order", ",", "so"}
)
_CHOOSING = frozenset({"take", "go", "going"})
_OFFERING = frozenset({"will", "can", "to"})
_REFERRING = frozenset({"the", "your", "that", "gladly", "happily", "happy", "glad", "ITEM"})
_REPORTING = frozenset({"says", "said", "told", "tells", "thinks", "think", "thought", "claims", "reckons"})
_RIDERS = _REPORTING | {"in", "with", "on", "upon", "under", "from", "at"}
_UNASSERTING = _NEGATORS | _ASKING | _REPORTING
_QUERYING = _CONTRASTS | {"?", "UNREADABLE"}
_WARY = _NEGATORS | _ASKING | {"would", "could", "should"}


def accepts(evidence: Evidence) -> bool:
    if evidence.cues.keys().isdisjoint(AGREEMENTS):
        # A word such as "deal" that no rule took for a yes is the kind that misleads the classifier.
        if evidence.score("AcceptOffer") < _ALONE:
            return False
        misleading = "accepting" in evidence.cues or not _CHOOSING.isdisjoint(evidence.tags)
        return _classifier_accepts(evidence, _AGAINST_RULES if misleading else _ALONE)
    yeses = sorted(evidence.found(*AGREEMENTS), key=lambda yes: (yes.end, -yes.start))[-_YESES_WEIGHED:]
    firm = [yes for yes in yeses if yes.rule.signal != "approval"]
    yeses = firm or yeses
    return (
        _restates_only(evidence, firm)
        and not evidence.live("haggle", "removed", "unwanted", "enquiry")
        and not _is_revised(evidence, yeses[-1])
        and _is_asserted(evidence, yeses[-1])
        and not _is_doubted(evidence, yeses[-1])
        and _outlasts_objections(evidence, yeses[-1])
        and _fits_the_rest(evidence, yeses)
    )


def _is_asserted(evidence: Evidence, yes: Cue) -> bool:
    """Whether a yes is not negated, asked, reported or the reward for doing something, in its own clause."""
    tags = evidence.tags
    sentence = evidence.sentence(yes.end - 1)
    for at in range(yes.start - 1, sentence.start - 1, -1):
        answers = tags[at] == "no" and tags[at - 1] in STOPS and tags[at + 1] in _SUBJECTS
        if answers or tags[at] in (",", "but", "so") or tags[yes.start] in ("but", "so"):
            break
        inverted = tags[at] in _SUBJECTS and tags[at - 1] in _AUXILIARIES and tags[at - 2] not in _SUBJECTS
        if at not in evidence.agreeable and (tags[at] in _UNASSERTING or inverted):
            return False
    # "Lower the price and it's a deal" makes a demand; "they look fresh and I'll take them" does not.
    demand = evidence.rest(sentence.start, yes.start - 1) if tags[yes.start - 1] in ("and", "then") else []
    if demand and (demand[0] not in _SUBJECTS or demand[0] == "you" or tags[yes.start] != "i"):
        return False
    if tags[sentence.stop] != "?" or tags[yes.end - 1] == "?" or sentence.stop in evidence.agreeable:
        return True
    after = tags[yes.end : sentence.stop]
    new_clause = after[after.index(",") + 1 :] if "," in after else []
    asks_more = bool(evidence.rest(yes.end, sentence.stop))
    return asks_more and bool(new_clause) and new_clause[0] not in _QUESTION_TAGS


def _is_revised(evidence: Evidence, yes: Cue) -> bool:
    """Whether a yes is followed by "make it a dozen" or "scratch that"."""
    revisions = (cue for cue in evidence.live("count", "correction") if cue.rule.name != "hesitation")
    return any(cue.start >= yes.end for cue in revisions)


def _is_doubted(evidence: Evidence, yes: Cue) -> bool:
    """Whether a condition or a hesitation bears on a yes."""
    doubts = evidence.live("condition", "hesitation", "caveat")
    return "UNREADABLE" in evidence.tags or any(
        not _is_overcome(doubt, yes, evidence.tags)
        if doubt.end <= yes.start
        else _reaches_back(evidence, doubt, yes)
        for doubt in doubts
    )


def _is_overcome(doubt: Cue, yes: Cue, tags: list[str]) -> bool:
    """Whether a doubt is put behind, as in "I was going to wait, but it's a deal"."""
    between = tags[doubt.end : yes.start + 1]
    if "so" in between or doubt.rule.signal == "condition":
        return "so" in between
    if doubt.rule.name == "only_heard" and tags[yes.end - 1] != "ok":
        return True
    if yes.rule.signal == "approval" or yes.rule.name == "so_yes":
        return doubt.rule.signal == "caveat" and not _CONCLUDING.isdisjoint(between)
    # "Let me think, deal" has thought; "in theory, deal" has not.
    pauses = MARKS if doubt.rule.name in ("later", "only_heard") else STOPS
    return not (_CONCLUDING | pauses).isdisjoint(between)


def _reaches_back(evidence: Evidence, doubt: Cue, yes: Cue) -> bool:
    """A later sentence bears on a yes when it opens with the doubt: "Deal. But only if they're fresh"."""
    if doubt.rule.signal == "hesitation" or doubt.rule.name == "something_more":
        return True
    sentence = evidence.sentence(doubt.start)
    lead_in = len(evidence.rest(max(sentence.start, yes.end), doubt.start))
    if doubt.rule.signal == "condition":
        return yes.end - 1 in sentence or lead_in <= 2
    return lead_in <= (2 if yes.end - 1 in sentence else 0)


def _outlasts_objections(evidence: Evidence, yes: Cue) -> bool:
    """Whether a yes has the last word, as in "it's steep, but I'll take it"."""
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
    # The "coffee" of "see you at the coffee shop" is no order.
    requested = "request" in evidence.cues
    if items := [item for item in evidence.terms.items if item.on_sale or item.count or requested]:
        committed = any(yes.rule.signal == "commit" for yes in firm)
        asks = [evidence.tags[cue.start] for cue in evidence.live("request")]
        if not firm or (asks and not committed) or not _RESTATING.issuperset(asks):
            return False
        asked = evidence.tags[evidence.sentence(items[-1].at).stop] == "?" and items[-1].at > firm[-1].start
        if asked or not (_CHANGES | _PARTLY).isdisjoint(evidence.rest(firm[0].start, items[-1].at + 4)):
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
        offered = lone_yes and "accept" in words and bool(words & _OFFERING) and not words & _REFERRING
        return offered and all(cue.rule.name != "arrangements" for cue in evidence.found("courtesy"))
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
    if _is_qualified(evidence, last) or _has_rider(evidence, last) or _trails_off(evidence):
        return False
    if strength == "approval":
        closing = not evidence.rest(last.start)
        if rest and closing and evidence.tags[last.start - 1] in (".", ",") and "?" not in rest:
            return score >= _LAST_WORD and not evidence.live("question", "caveat")
        praised = len(rest) >= _MUCH_TALK or any(yes.rule.name == "sounds_good" for yes in yeses)
        return (
            _classifier_accepts(evidence, _BESIDE_PRAISE if praised else _BESIDE_A_YES)
            if rest
            else _is_bare_yes(evidence, score)
        )
    if strength == "consent":
        after = evidence.rest(yeses[0].end)
        asking = "?" in after or not _ASKING.isdisjoint(after[:1]) or bool(evidence.live("question"))
        if asking and (score < _BESIDE_PRAISE or "NAME" in after):
            return False
        if score < _LAST_WORD and not _NEGATORS.isdisjoint(after):
            return False
    if last.rule.name == "go_ahead" and "?" in rest:
        return score >= _OVERRULES["approval"]
    alone = evidence.terms.price or (strength == "commit" and not evidence.rest(*_bounds(evidence, last)))
    # The classifier cannot see through "I can't say no".
    idiom = last.rule.name in ("cannot_refuse", "so_yes")
    return len(rest) <= 1 or idiom or bool(alone) or score >= _OVERRULES[strength]


def _is_qualified(evidence: Evidence, yes: Cue) -> bool:
    """Whether a "but" takes from a yes. Inside a later sentence, it may belong to other talk."""
    if _CONTRASTS.isdisjoint(evidence.rest(yes.end)[:-1]):
        return False
    stop = _bounds(evidence, yes)[1]
    near = evidence.rest(yes.end, stop) + evidence.rest(stop)[:2]
    return not _CONTRASTS.isdisjoint(near) or evidence.score("AcceptOffer") < _BESIDE_PRAISE


def _has_rider(evidence: Evidence, yes: Cue) -> bool:
    """Whether a few words that no rule knows bear on a yes, as side talk with its own subject does not."""
    after = evidence.rest(yes.end)
    if not after or evidence.prices or evidence.terms.items:
        return False
    if evidence.tags[yes.end] == "," and evidence.tags[yes.end + 1] == after[0] in _RIDERS:
        return True
    return 1 < len(after) <= _FEW_WORDS and evidence.score("AcceptOffer", unknown=1) < _BESIDE_A_RIDER


def _trails_off(evidence: Evidence) -> bool:
    return next(tag for tag in reversed(evidence.tags) if tag not in MARKS) == "but"


def _is_bare_yes(evidence: Evidence, score: float) -> bool:
    """A yes and a courtesy may still accept nothing: "ok, thanks for checking"."""
    return len(evidence.agreeable) <= 2 or score >= _OVERRULES["approval"]


def _bounds(evidence: Evidence, yes: Cue) -> tuple[int, int]:
    sentence = evidence.sentence(yes.end - 1 - (evidence.tags[yes.end - 1] in STOPS))
    return sentence.start, sentence.stop


def _classifier_accepts(evidence: Evidence, least: float) -> bool:
    if evidence.score("AcceptOffer") < least:
        return False
    # Long messages say "not" and "would" in passing, so far from a yes only a query counts.
    yeses = evidence.found("approval")
    end = max((yes.end for yes in yeses), default=None)
    near = evidence.rest(0, end and min(end + _NEAR, evidence.sentence(end).stop + 3))
    return (
        (not evidence.prices or bool(yeses))
        and not any(item.count for item in evidence.terms.items)
        and _QUERYING.isdisjoint(evidence.rest())
        and _WARY.isdisjoint(near)
        and not evidence.live(
            "condition", "hesitation", "caveat", "refusal", "complaint", "no", "request", "haggle", "question"
        )
    )

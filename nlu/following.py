"""From a message to its reading: a user's correction or rule, else the strict grammar, else the network."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from nlu.commands import (
    Address,
    Agree,
    Command,
    Commands,
    Name,
    NameUse,
    Say,
    Unexplained,
    Unstocked,
    whom_of,
)
from nlu.grammar.rules import Cues
from nlu.grammar.strict import read_strictly
from nlu.grammar.vetoes import with_vetoes
from nlu.labels import Whom
from nlu.mentions import Mentions
from nlu.network.commands import SURE_OF_AN_EDIT, Drawing, about
from nlu.network.session import Network
from nlu.reading import CORRECTED, BidType, ReadBy, Reading
from nlu.scene import Recipe, Scene
from nlu.taught.corrections import corrected, correction_for
from nlu.taught.overrides import Overrides, Read, with_topics
from nlu.taught.topics import OwnTopics
from nlu.watson.bids import draw_bid, goods_mentioned, prices_mentioned
from nlu.watson.intents import BUILT_IN, SURE, intent_of, intents_for
from nlu.words.tokenizer import Message
from nlu.words.tokens import TOO_MANY, Token

# The topic of a line that has none, unless it could not be followed.
_IDLE_TALK = {BidType.INFORMATION: "chat", BidType.REJECT_OFFER: "ack"}


class Tools(NamedTuple):
    """What a model brings to a reading."""

    network: Callable[[], Network | None]  # None without the pretrained encoder
    own_topics: OwnTopics | None
    negotiates: bool  # the model has the four intents of a negotiation, which then follow the bid


def bare_scene(message: Message, role: str) -> Scene:
    """With no conversation, a dish has no known ingredients, and the first seller named is the listener."""
    tokens = message.tokens
    recipes = {
        token.name: Recipe((), {}, {before.name: 0} if before.tag == "GOOD" else {})
        for before, token in pairwise(tokens)
        if token.tag == "RECIPE"
    }
    listener = next((token.name for token in tokens if token.tag == "NAME"), "")
    return Scene(recipes, listener=listener, selling=role.strip().lower() == "seller")


def _read(mentions: Mentions, cues: Cues, tools: Tools, length: int) -> Read:
    if (commands := read_strictly(mentions, cues)) is not None:
        return commands, ReadBy.GRAMMAR, 1
    readable = mentions.tokens and mentions.tokens[0].tag != TOO_MANY
    network = tools.network() if readable else None
    if network is None or (judgement := network.judge(mentions)) is None:
        return [Unexplained("wording", end=length)], ReadBy.NOTHING, 0
    drawing = Drawing(mentions, judgement, length)
    return drawing.commands(), ReadBy.NETWORK, drawing.confidence


def _cues_in(message: Message, mentions: Mentions) -> Cues:
    return message.grammar.rules.find(mentions.outline.tags, "seller" if mentions.scene.selling else "buyer")


def _read_as_taught(message: Message, mentions: Mentions, cues: Cues, tools: Tools) -> Read:
    def read(tokens: list[Token]) -> Read:
        rest = Mentions.of(replace(message, tokens=tokens), mentions.scene)
        return _read(rest, _cues_in(message, rest), tools, len(message.text))

    if any(cue.rule.own for found in cues.values() for cue in found):
        return Overrides(mentions, cues, len(message.text)).read(message.tokens, read)
    return _read(mentions, cues, tools, len(message.text))


def draw_reading(message: Message, role: str, scores: Mapping[str, float], tools: Tools) -> Reading:
    """`scores` are the intent classifier's."""
    text, mentions = message.text, Mentions.of(message, message.scene or bare_scene(message, role))
    topics = tools.own_topics.find(mentions.outline.tags) if tools.own_topics else ()
    cues = with_topics(_cues_in(message, mentions), topics)
    commands, read_by, confidence = _read_as_taught(message, mentions, cues, tools)
    commands = with_vetoes(_with_own_intent(commands, scores, mentions, len(text)), mentions.outline, cues)
    commands = [replace(c, name=text[c.start : c.end]) if isinstance(c, Unstocked) else c for c in commands]
    rules = tuple({cue.rule.heading: 0 for found in cues.values() for cue in found})
    if correction := correction_for(message, role, scores):
        commands, read_by, confidence = corrected(commands, correction, mentions), ReadBy.CORRECTION, 1
        rules, scores = (CORRECTED, *rules), dict.fromkeys(scores, 0.0) | {intent_of(correction.type): 1.0}
    bid = draw_bid(commands, mentions, scores, correction.type if correction else None)
    if read_by is ReadBy.NOTHING and len(commands) == 1 and Unexplained.among(commands):
        bid = replace(bid, type=BidType.NOT_UNDERSTOOD)
    for agree in Agree.among(commands):
        agree.whole = bid.type is BidType.ACCEPT_OFFER
    for say in Say.among(commands):
        say.topic = say.topic or ("" if say.question else _IDLE_TALK.get(bid.type, ""))
    unsure = confidence < SURE_OF_AN_EDIT
    return Reading(
        text=text,
        bid=bid,
        intents=intents_for(
            bid.type if tools.negotiates and read_by is not ReadBy.NOTHING else None, unsure, scores
        ),
        entities=tuple(message.entities),
        goods=goods_mentioned(commands, mentions),
        prices=prices_mentioned(commands, mentions),
        plain_text=" ".join(message.words),
        hedged=any(not agree.whole for agree in Agree.among(commands)),
        unsure=unsure,
        rules=rules,
        commands=tuple(_with_names(commands, mentions, read_by)),
        read_by=read_by,
        confidence=confidence,
        scene=message.scene,
    )


def _with_own_intent(
    commands: list[Command], scores: Mapping[str, float], mentions: Mentions, length: int
) -> list[Command]:
    """A user's own intent takes the place of the topics."""
    topics = [intent for intent, score in scores.items() if intent not in BUILT_IN and score >= SURE]
    if not topics:
        return commands
    kept = [each for each in commands if not isinstance(each, Say | Unexplained)]
    return [*kept, *(about(topic, mentions, length) for topic in topics)]


def _with_names(commands: Commands, mentions: Mentions, read_by: ReadBy) -> list[Command]:
    """A name that opens the line says whom it is for, unless the rest of the line says otherwise."""
    names = [token for token in mentions.outline.tokens if token.tag == "NAME"]
    whom, added = whom_of(commands), list[Command]()
    if not Address.among(commands) and names and (mentions.call or read_by is ReadBy.GRAMMAR):
        whom = Whom.US if mentions.is_listener(names[0]) else Whom.RIVAL
        added.append(Address(whom))
    agrees = bool(Agree.among(commands))
    for token in names:
        if whom in (Whom.BOTH, Whom.US if mentions.is_listener(token) else Whom.RIVAL):
            use = NameUse.CHOSEN if agrees else NameUse.CALLED
        else:
            use = NameUse.DISMISSED if agrees else NameUse.DISCUSSED
        added.append(Name(use, token.name, start=token.start, end=token.end))
    return [*commands, *added]

"""What the network is shown: the turns, and the intent and topic files set in their conversations."""

import random
import re
from collections.abc import Set
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language

from nlu.catalogue import Catalogue
from nlu.labels import AGREEING, TOPICS, Stance
from nlu.lexicon.loading import shipped_lexicon
from nlu.mentions import Mentions
from nlu.network.inputs import Arrays, Pieces, write
from nlu.pipeline import build_pipeline, message_of
from nlu.scene import Scene, Source
from nlu.words.tokenizer import Message, Tokenizer
from training.examples import read_sentences
from training.network.targets import targets
from training.network.turns import BAKERY, PARTS, TURNS, Label, Turn, read_turns
from training.network.variations import Variations

CORPUS = Path(__file__).parents[1] / "corpus"
_NO_YES = frozenset({Stance.NONE, Stance.MAYBE, Stance.NO})
_ONLY_STANCE = frozenset(PARTS) - {"stance"}
# The stances that each intent or topic allows. Any other topic is a question or a remark.
_STANCES: dict[str, Set[Stance]] = {
    **dict.fromkeys(("AcceptOffer", "yes", "approve"), frozenset(AGREEING)),
    **dict.fromkeys(("Information", "NotUnderstood", "hedge", "chat"), _NO_YES),
    **dict.fromkeys(("RejectOffer", "refuse"), frozenset({Stance.NO, Stance.NONE})),
}
_CHANGING = ("have", "leave", "spend_rest", "undo", "misunderstood", "trim", "dislikes", "reconsider")
_SECOND_CLAUSE = re.compile(r"[,.!?] \w|^(\S+ ){7}")
_A_CRY = 4  # words. After "too much!" or "no way", a yes may be a change of mind
_SENTENCES_SHOWN = 0.3  # the share of the intent and topic files in each epoch


@cache
def _pipeline() -> Language:
    return build_pipeline(shipped_lexicon())


@lru_cache
def _message(text: str, catalogue: Catalogue) -> Message:
    nlp = _pipeline()
    return message_of(nlp(cast(Tokenizer, nlp.tokenizer)(text, catalogue)))


def mentions_of(turn: Turn) -> Mentions:
    return Mentions.of(_message(turn.text, turn.shop.catalogue), turn.scene)


class Syllabus:
    def __init__(self, folder: Path = TURNS) -> None:
        self.turns = [turn for path in sorted(folder.glob("*.txt")) for turn in read_turns(path)]
        self._sentences = [
            (path.name.partition(".")[0], example.text)
            for path in sorted(CORPUS.rglob("*.txt"))
            for example in read_sentences(path).examples
        ]
        self._sentences = [(kind, text) for kind, text in self._sentences if kind in (*_STANCES, *TOPICS)]
        refusals = [
            text for kind, text in self._sentences if kind == "RejectOffer" and len(text.split()) > _A_CRY
        ]
        self._variations = Variations(self.turns, refusals, mentions_of)

    def __len__(self) -> int:
        return len(self.turns) + len(self._sentences)

    def shares(self) -> NDArray[np.float64]:
        """How often each lesson counts in an epoch. A sentence teaches less than a turn."""
        return np.repeat([1, _SENTENCES_SHOWN], [len(self.turns), len(self._sentences)])

    def show(self, number: int, pieces: Pieces, chance: random.Random) -> Arrays | None:
        """One lesson's inputs and targets, or None if it is too long."""
        if number < len(self.turns):
            turn = self._variations.varied(self.turns[number], chance)
            stances: Set[Stance] = {turn.label.stance}
        else:
            turn, stances = self._in_a_scene(*self._sentences[number - len(self.turns)], chance)
            turn = self._variations.varied(turn, chance)
        mentions = mentions_of(turn)
        aliases = self._variations.aliases(turn, mentions, chance)
        inputs = write(mentions, pieces, aliases)
        return inputs and inputs | targets(turn, mentions, stances)

    def _in_a_scene(self, kind: str, text: str, chance: random.Random) -> tuple[Turn, Set[Stance]]:
        """Only what the sentence's own label implies is known."""
        scene = chance.choice(self._variations.quoted) if chance.random() < 0.8 else Scene(BAKERY.recipes)
        scene = replace(scene, orders={s: order for s, order in scene.orders.items() if s is not Source.TIP})
        turn = Turn(BAKERY, scene, text, Label(scene.order, topics=frozenset({kind})), kind, _ONLY_STANCE)
        tags = {token.tag for token in mentions_of(turn).tokens}
        uncounted = tags.isdisjoint({"NUMBER", "MEASURE", "RECIPE"})
        leaves_the_order = (
            kind == "chat"
            or (kind in TOPICS and kind not in _CHANGING and uncounted)
            or (kind in ("Information", "NotUnderstood") and uncounted and "GOOD" not in tags)
        )
        # A topic's file does not say whether a sentence has one of another kind too.
        is_whole = kind in ("chat", "NotUnderstood") or (kind in TOPICS and not _SECOND_CLAUSE.search(text))
        parts = {"topics": is_whole, "order": leaves_the_order}
        known = {part for part, is_known in parts.items() if is_known}
        return replace(turn, unlabelled=_ONLY_STANCE - known), _STANCES.get(kind, _NO_YES)

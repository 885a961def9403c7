"""Runs the network on ONNX Runtime. Its graph holds the heads, and only names the encoder's weights."""

import hashlib
import json
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from nlu.labels import TOPIC_KINDS, Role, Stance, Whom
from nlu.mentions import Mentions
from nlu.network.edits import Edits, Floats, NewOrder, likeliest
from nlu.network.inputs import MARKS, PAIR_MARKS, POOLS, Arrays, write
from nlu.network.pretrained import Pretrained
from nlu.network.runtime import open_graph, release_spare_memory
from nlu.network.shipped import ADAPTER_FILE, GRAPH_FILE, NOTES_FILE
from nlu.network.weights import merged

OUTPUTS = ("sentence", "bases", "edits", "roles", "stances", "whom", "topics")
TOPIC_CHOICES = [topic for kind in TOPIC_KINDS for topic in (*kind, None)]
_MOST_SENTENCE_PIECES = 128
_PASSES_KEPT = 4096  # enough for all that one seed of the arena says
_MOST_BYTES_KEPT = 8192  # of one pass


class Judgement(NamedTuple):
    """The chance that the network gives each choice. With no `outcome`, a change is wanted but unclear."""

    outcome: NewOrder | None
    roles: list[dict[Role, float]]  # for each of the mentions' numbers
    stances: dict[Stance, float]
    whom: dict[Whom, float]
    topics: dict[str, float]  # those of one kind share a chance, with no topic at all


def _chances(scores: NDArray[np.float32]) -> Floats:
    raised = np.exp(scores.astype(float) - scores.max(-1, keepdims=True))
    return np.asarray(raised / raised.sum(-1, keepdims=True))


class Network:
    """May be shared between threads."""

    def __init__(self, folder: Path, pretrained: Pretrained) -> None:
        self._folder, self._pretrained = folder.absolute(), pretrained
        self._session = self._open(load_file(folder / ADAPTER_FILE))
        release_spare_memory()
        self._recent: dict[bytes, Arrays] = {}
        self._remembering = Lock()

    def judge(self, mentions: Mentions) -> Judgement | None:
        """None for a message that is too long."""
        if (inputs := write(mentions, self._pretrained.pieces)) is None:
            return None
        scores = self._scores(inputs)
        edits = _chances(scores["edits"])[: len(mentions.things)]
        topics = zip(TOPIC_CHOICES, np.exp(scores["topics"]).tolist(), strict=True)
        return Judgement(
            likeliest(Edits(mentions), _chances(scores["bases"]), edits),
            [dict(zip(Role, each, strict=True)) for each in _chances(scores["roles"]).tolist()],
            dict(zip(Stance, _chances(scores["stances"]).tolist(), strict=True)),
            dict(zip(Whom, _chances(scores["whom"]).tolist(), strict=True)),
            {topic: chance for topic, chance in topics if topic},
        )

    def encode(self, text: str) -> NDArray[np.float32]:
        """The pretrained encoder's own vector for a text, of length 1."""
        split = self._pretrained.pieces
        pieces = [*split("[CLS]"), *split(text)[: _MOST_SENTENCE_PIECES - 2], *split("[SEP]")]
        marks = np.zeros((len(pieces), len(MARKS)), np.float32)
        marks[:, MARKS.index("message")] = 1
        inputs = {
            "pieces": np.array(pieces),
            "marks": marks,
            "things": np.zeros((0, POOLS, len(pieces)), np.float32),
            "numbers": np.zeros((1, len(pieces)), np.float32),
            "pairs": np.zeros((0, 1, PAIR_MARKS), np.float32),
        }
        vector = self._run(self._plain_session, inputs)["sentence"]
        return np.asarray(vector / np.linalg.norm(vector), np.float32)

    @cached_property
    def _plain_session(self) -> Any:
        """Only a model with intents of the user's own needs it."""
        adapter = load_file(self._folder / ADAPTER_FILE)
        return self._open({name: np.zeros_like(each) for name, each in adapter.items()})

    def _open(self, adapter: Arrays) -> Any:
        names = json.loads((self._folder / NOTES_FILE).read_bytes())["pretrained_weights"]
        return open_graph((self._folder / GRAPH_FILE).read_bytes(), merged(self._pretrained, names, adapter))

    def _scores(self, inputs: Arrays) -> Arrays:
        """Both seats read each line, and sellers repeat theirs with other prices, which are not an input."""
        key = hashlib.sha256(
            b"".join(b"%a%b" % (each.shape, each.tobytes()) for each in inputs.values())
        ).digest()
        with self._remembering:
            scores = self._recent.pop(key, None)
        if scores is None:
            scores = self._run(self._session, inputs)
            del scores["sentence"]
        if sum(each.nbytes for each in scores.values()) <= _MOST_BYTES_KEPT:
            with self._remembering:
                self._recent[key] = scores
                if len(self._recent) > _PASSES_KEPT:
                    del self._recent[next(iter(self._recent))]
        return scores

    def _run(self, session: Any, inputs: Arrays) -> Arrays:
        feed = {**inputs, "vectors": self._pretrained.vectors(inputs["pieces"].tolist())}
        del feed["pieces"]
        for name in ("things", "pairs"):  # The graph needs at least one thing, so it gets a blank one.
            feed[name] = np.concatenate([feed[name], np.zeros((1, *feed[name].shape[1:]), np.float32)])
        batch = {name: array[None] for name, array in feed.items()}
        return {name: each[0] for name, each in zip(OUTPUTS, session.run(OUTPUTS, batch), strict=True)}

"""The pipeline's last component, which reads the message and leaves the bid on the Doc."""

from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from nlu import wire
from nlu.classifier.weights import Weights
from nlu.following import Tools, draw_reading
from nlu.network.shipped import shipped_network
from nlu.pipeline import message_of
from nlu.taught.topics import OwnTopics
from nlu.watson.dialog import Dialog

BID_READER = "humaine_bid"

Doc.set_extension("role", default="buyer", force=True)
for _name in ("bid", "classification"):
    Doc.set_extension(_name, default=None, force=True)


@Language.factory(BID_READER, assigns=["doc._.bid", "doc._.classification"])
class BidReader:
    """It stores a topic classifier only for a user who gave examples of topics."""

    def __init__(self, nlp: Language, name: str) -> None:
        self._nlp = nlp
        self._tools: Tools | None = None
        self._dialog = Dialog()
        self.topics: OwnTopics | None = None

    def __call__(self, doc: Doc) -> Doc:
        if self._tools is None:  # spaCy loads the meta after the components, and is slow to give it
            negotiates = bool(self._nlp.meta.get("negotiation_rules", True))
            self._tools = Tools(shipped_network, self.topics, negotiates)
            self._dialog = Dialog.of_model(self._nlp.meta)
        message, extensions = message_of(doc), doc._
        message.reading = draw_reading(message, extensions.role, doc.cats, self._tools)
        if self._dialog.nodes:
            message.reading = message.reading._replace(replies=self._dialog.replies(message.reading))
        extensions.bid = wire.bid(message.reading.bid)
        extensions.classification = wire.classification(message.reading)
        return doc

    def use(self, weights: Weights | None) -> Self:
        """A model of format 2 has weights even if its user taught them nothing."""
        self.topics, self._tools = OwnTopics(weights) if weights and weights.taught else None, None
        return self

    def to_disk(self, path: Path, **_: Any) -> None:
        if self.topics:
            self.topics.weights.save(path)

    def from_disk(self, path: Path, **_: Any) -> Self:
        return self.use(Weights.load(path) if path.exists() else None)

    def to_bytes(self, **_: Any) -> bytes:
        return bytes(srsly.msgpack_dumps(self.topics.weights.to_files())) if self.topics else b""

    def from_bytes(self, data: bytes, **_: Any) -> Self:
        return self.use(Weights.from_files(srsly.msgpack_loads(data)) if data else None)

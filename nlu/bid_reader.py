"""The pipeline's last component, which reads the bid and leaves it on the Doc."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc

from nlu import wire
from nlu.bids import draw_reading
from nlu.classifier import Trained, example_key
from nlu.corrections import corrected, correction_for
from nlu.intents import intent_of
from nlu.pipeline import message_of

BID_READER = "humaine_bid"

Doc.set_extension("role", default="buyer", force=True)
for _name in ("bid", "classification"):
    Doc.set_extension(_name, default=None, force=True)


@Language.factory(BID_READER, assigns=["doc._.bid", "doc._.classification"])
class BidReader(Trained):
    """Its weights are the topic classifier's, which it runs on each clause."""

    def __init__(self, nlp: Language, name: str) -> None:
        self._nlp = nlp
        self._rules_decide: bool | None = None

    def __call__(self, doc: Doc) -> Doc:
        if self._rules_decide is None:  # spaCy loads the meta after the components, and is slow to give it
            self._rules_decide = bool(self._nlp.meta.get("negotiation_rules", True))
        message, extensions = message_of(doc), doc._
        if correction := correction_for(message, extensions.role):
            doc.cats = dict.fromkeys(doc.cats, 0.0) | {intent_of(correction.type): 1.0}
        reading = draw_reading(message, extensions.role, doc.cats, self._topic, self._rules_decide)
        message.reading = corrected(reading, correction, message.stock) if correction else reading
        extensions.bid = wire.bid(message.reading.bid)
        extensions.classification = wire.classification(message.reading)
        return doc

    def _topic(self, words: Sequence[str]) -> tuple[str, float]:
        weights = self.scorer.weights
        if weights.taught and (topic := weights.taught.get(example_key(words))):
            return topic, 1.0
        scores, novelty = self.scorer.score(words)
        return weights.labels[scores.index(max(scores))], weights.calibration.best_share(scores, novelty)

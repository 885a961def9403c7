"""Gives the intent classifier the pretrained encoder's vector, from the files that the network uses."""

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc

from nlu.classifier.own_encoder import SENTENCE_VECTOR
from nlu.network.shipped import encoder_of, shipped_network
from nlu.pipeline import message_of

PRETRAINED_VECTORS = "humaine_vectors"


class PretrainedVectors:
    """A model holds only the encoder's name. Without the encoder, its n-grams decide alone."""

    def __init__(self, encoder: str) -> None:
        if encoder != (shipped := encoder_of(shipped_network.folder).name):
            raise ValueError(f"its intents were trained on {encoder}, and this release has {shipped}")
        self.encoder = encoder

    def encode(self, text: str) -> NDArray[np.float32] | None:
        network = shipped_network()
        return network.encode(text) if network else None

    def __call__(self, doc: Doc) -> Doc:
        doc.user_data[SENTENCE_VECTOR] = self.encode(message_of(doc).text)
        return doc


@Language.factory(PRETRAINED_VECTORS)
def make_pretrained_vectors(nlp: Language, name: str, encoder: str) -> PretrainedVectors:
    return PretrainedVectors(encoder)

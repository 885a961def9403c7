"""Chooses the sentence encoder that a model's intents are trained with, and the examples that it reads."""

import zlib
from collections.abc import Sequence
from typing import cast

from spacy.language import Language

from nlu.classifier.own_encoder import Encoder, SentenceEncoder
from nlu.classifier.vectors import PRETRAINED_VECTORS, PretrainedVectors
from nlu.classifier.weights import Floats
from nlu.network.shipped import encoder_of, shipped_network
from nlu.watson.intents import BUILT_IN
from training.examples import Example
from training.hub import find_encoder

AnyEncoder = Encoder | PretrainedVectors
# A user's intent must be shown some vectors that are not its own. All the shipped ones would take a minute.
_SHIPPED_FOR_EACH_ENCODED = 16


def choose_encoder(name_or_folder: str | None, examples: Sequence[Example]) -> AnyEncoder | None:
    """The one named, or else the network's own where the user has intents of their own. Raises ModelError."""
    if name_or_folder is not None:
        return find_encoder(name_or_folder)
    if {example.intent for example in examples} <= BUILT_IN or shipped_network() is None:
        return None
    return PretrainedVectors(encoder_of(shipped_network.folder).name)


def vector_of(encoder: AnyEncoder | None, example: Example, text: str) -> Floats | None:
    """`text` is the example's, with any references filled in."""
    is_sampled = zlib.crc32(ascii(text).encode()) % _SHIPPED_FOR_EACH_ENCODED == 0
    if encoder is None or (isinstance(encoder, PretrainedVectors) and not (example.own or is_sampled)):
        return None
    return encoder.encode(text)


def add_encoder(nlp: Language, encoder: AnyEncoder | None) -> None:
    if isinstance(encoder, PretrainedVectors):
        nlp.add_pipe(PRETRAINED_VECTORS, config={"encoder": encoder.encoder})
    elif encoder:
        cast(SentenceEncoder, nlp.add_pipe("sentence_encoder")).use(encoder)


def encoder_in(nlp: Language) -> AnyEncoder | None:
    pipes = dict(nlp.pipeline)
    if own := pipes.get("sentence_encoder"):
        return cast(SentenceEncoder, own).encoder
    return cast(PretrainedVectors | None, pipes.get(PRETRAINED_VECTORS))

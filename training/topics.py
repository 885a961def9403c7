"""Learns the topics that a user gave examples of. The shipped examples show what they are not."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np

from nlu.classifier.weights import Weights
from nlu.lexicon.entries import Lexicon
from nlu.lexicon.loading import shipped_lexicon
from nlu.mentions import outline_message
from nlu.pipeline import build_pipeline, message_of
from nlu.taught.topics import topic_words
from nlu.words.tokenizer import Tokenizer
from training.curation import settle
from training.examples import Example
from training.fitting import Sample, fit_once
from training.sources import Sources

# Most weights are nearly zero. Without those, and in coarse steps, they take a tenth of the room.
_LEAST_WEIGHT = 0.02
_STEP = 2.0**-7


def learn_topics(sources: Sources, seed: int, progress: Callable[[str, int, int], None]) -> Weights | None:
    if not any(example.own for example in sources.topics):
        return None
    progress("Learning topics", 0, 2)
    # The shipped examples are about the shipped goods, whatever the user's are.
    samples = _mask([each for each in sources.topics if not each.own], shipped_lexicon())
    samples += _mask([each for each in sources.topics if each.own], sources.lexicon)
    progress("Learning topics", 1, 2)
    weights = fit_once(settle(samples)[0], seed)
    progress("Learning topics", 2, 2)
    large = np.abs(weights.ngrams) >= _LEAST_WEIGHT
    return replace(weights, ngrams=(np.rint(weights.ngrams / _STEP) * _STEP * large + 0).astype(np.float32))


def _mask(examples: list[Example], lexicon: Lexicon) -> list[Sample]:
    nlp = build_pipeline(lexicon)
    docs = (nlp(cast(Tokenizer, nlp.tokenizer)(example.text, example.catalogue)) for example in examples)
    return [
        Sample(example, tuple(topic_words(outline_message(message_of(doc)).tags)))
        for example, doc in zip(examples, docs, strict=True)
    ]

"""Learns the topics of clauses: what a buyer asks, their stance, and their small talk."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np

from nlu.bid_reader import BID_READER
from nlu.bids import outline_message
from nlu.classifier import Weights
from nlu.grammar.clauses import topic_words
from nlu.lexicon import Lexicon, shipped_lexicon
from nlu.model import DEFAULT_MODEL
from nlu.pipeline import build_pipeline, message_of
from nlu.tokenizer import Tokenizer
from training.curation import settle
from training.examples import Example, read_sentences
from training.fitting import Sample, fit_once
from training.sources import TOPICS, Sources

# Most weights are nearly zero. Without those, and in coarse steps, they take a tenth of the room.
_LEAST_WEIGHT = 0.02
_STEP = 2.0**-7


def has_own_topics(sources: Sources) -> bool:
    shipped = sum(len(read_sentences(path).examples) for path in TOPICS.glob("*.txt"))
    return len(sources.topics) != shipped or any(example.own for example in sources.topics)


def shipped_topic_names() -> set[str]:
    return {path.name.partition(".")[0] for path in TOPICS.glob("*.txt")}


def shipped_topics() -> Weights:
    return Weights.load(DEFAULT_MODEL / BID_READER)


def learn_topics(sources: Sources, seed: int, progress: Callable[[str, int, int], None]) -> Weights:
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
    docs = (nlp(cast(Tokenizer, nlp.tokenizer)(example.text)) for example in examples)
    return [
        Sample(example, tuple(topic_words(outline_message(message_of(doc)).tags)))
        for example, doc in zip(examples, docs, strict=True)
    ]

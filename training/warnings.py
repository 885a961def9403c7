"""What is allowed in a user's sources, but is probably not what they meant."""

from collections.abc import Collection, Iterator

from spacy.language import Language

from nlu.errors import near_miss
from nlu.grammar.rules import Rule, grammar_of
from nlu.lexicon.entries import IDLE_SIGNALS, IDLE_TRAITS, Lexicon
from nlu.lexicon.glossary import Glossary
from nlu.lexicon.loading import shipped_lexicon
from nlu.mentions import outline_message
from nlu.pipeline import message_of
from nlu.taught.topics import IDLE_TOPICS, SHIPPED_TOPICS
from nlu.watson.intents import BUILT_IN
from nlu.words.classes import CLASSES
from training.sources import Sources
from training.watson.patterns import has_nested_repeats


def find_warnings(sources: Sources, nlp: Language) -> list[str]:
    """`nlp` is a pipeline with the sources' lexicon."""
    lexicon = sources.lexicon
    return [
        *_near_misses(sources),
        *_slow_patterns(lexicon),
        *_unmatched_examples(lexicon, nlp),
        *_idle(sources),
    ]


def _near_misses(sources: Sources) -> Iterator[str]:
    """A new name is how a user adds a unit or a topic, so one that is nearly an old name is allowed."""
    lexicon, shipped = sources.lexicon, shipped_lexicon()
    units = {" ".join(words) for words in Glossary(lexicon).unit_names}
    every_topic = SHIPPED_TOPICS | {example.intent for example in sources.topics}
    measures = {unit.measures for unit in shipped.units.values() if unit.measures}
    for name, good in lexicon.goods.items():
        yield from _nearly("the good", name, shipped.goods.keys() & lexicon.goods.keys())
        for unit in (good.unit, *good.conversions):
            yield from _nearly(f"in {name}, the unit", unit.lower(), units)
    for name, entry in lexicon.units.items():
        if entry.measures:
            yield from _nearly(f"in {name}, the measure", entry.measures, measures)
    for name, named in lexicon.sums.items():
        yield from _nearly(f"in {name}, the currency", named.currency, lexicon.currencies, cutoff=0)
    for rule in _own_rules(lexicon):
        if rule.says:
            yield from _nearly(f"in {rule.heading}, the topic", rule.says, every_topic)
    for topic in dict.fromkeys(example.intent for example in sources.topics):
        yield from _nearly("the topic", topic, SHIPPED_TOPICS)
    intents = dict.fromkeys(example.intent for example in sources.examples)
    for intent in intents:
        yield from _nearly("the intent", intent, BUILT_IN & intents.keys(), cutoff=0.9)


def _nearly(what: str, name: str, known: Collection[str], cutoff: float = 0.8) -> Iterator[str]:
    if name not in known and (meant := near_miss(name, known, cutoff)):
        yield f'{what} "{name}" is taken as a new one; did you mean {meant}?'


def _slow_patterns(lexicon: Lexicon) -> Iterator[str]:
    for name, entity in lexicon.entities.items():
        for value, entry in entity.values.items():
            for pattern in filter(has_nested_repeats, entry.patterns):
                yield (
                    f"the pattern /{pattern}/ of @{name}:{value} repeats a repeat, as (a*)* does, "
                    "so on a long text it may run out of time and find nothing"
                )


def _own_rules(lexicon: Lexicon) -> list[Rule]:
    return [rule for rule in grammar_of(lexicon).rules.rules if rule.own]


def _idle(sources: Sources) -> Iterator[str]:
    """What an earlier release acted on."""
    lexicon, rules = sources.lexicon, _own_rules(sources.lexicon)
    for rule in rules:
        if rule.signal in IDLE_SIGNALS.split():
            yield f"in {rule.heading}, the signal {rule.signal} has no effect; remove it"
        for trait in (trait for trait in rule.traits if trait in IDLE_TRAITS.split()):
            yield f"in {rule.heading}, the trait {trait} has no effect; remove it"
    taught = {example.intent for example in sources.topics if example.own} | {rule.says for rule in rules}
    for topic in (topic for topic in IDLE_TOPICS if topic in taught):
        yield f"the topic {topic} has no effect; write a correction for such a message"
    grammar = grammar_of(lexicon)
    patterns = [
        pattern for rule in (*grammar.rules.rules, *grammar.homophones.rules) for pattern in rule.patterns
    ]
    written = " ".join([*patterns, *(shipped_lexicon().phrases | lexicon.phrases).values()])
    for name in (name for name in lexicon.phrases if f"<{name}>" not in written and name not in CLASSES):
        yield f"no rule uses the phrase <{name}>; write one that does"


def _unmatched_examples(lexicon: Lexicon, nlp: Language) -> Iterator[str]:
    for rule in _own_rules(lexicon):
        for text in rule.examples:
            message = message_of(nlp(text))
            tags = outline_message(message).tags
            cues = message.grammar.rules.find(tags, rule.role or "buyer").get(rule.signal, ())
            if all(cue.rule.heading != rule.heading for cue in cues):
                seen = " ".join(tags).strip(". ")
                yield f'the rule {rule.heading} does not match its example "{text}", which it sees as: {seen}'

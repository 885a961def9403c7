"""What is allowed in a user's sources, but is probably not what they meant."""

from collections.abc import Collection, Iterator
from typing import cast

from spacy.language import Language

from nlu.bids import outline_message
from nlu.errors import near_miss
from nlu.grammar.rules import Rule, grammar_of
from nlu.intents import BUILT_IN
from nlu.lexicon import Lexicon, shipped_lexicon
from nlu.pipeline import message_of
from nlu.stock import Stock
from nlu.tokenizer import Tokenizer
from training.sources import Sources
from training.topics import shipped_topic_names
from training.watson.patterns import has_nested_repeats


def find_warnings(sources: Sources, nlp: Language) -> list[str]:
    """`nlp` is a pipeline with the sources' lexicon."""
    lexicon = sources.lexicon
    return [*_near_misses(sources), *_slow_patterns(lexicon), *_idle_rules(lexicon, nlp)]


def _near_misses(sources: Sources) -> Iterator[str]:
    """A new name is how a user adds a unit or a topic, so one that is nearly an old name is allowed."""
    lexicon, shipped = sources.lexicon, shipped_lexicon()
    units = {" ".join(words) for words in Stock(lexicon).unit_names}
    topics = {*shipped_topic_names(), *(rule.says for rule in grammar_of(shipped).rules.rules if rule.says)}
    every_topic = topics | {example.intent for example in sources.topics}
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
        yield from _nearly("the topic", topic, topics)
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
    shipped = set(grammar_of(shipped_lexicon()).rules.rules)
    return [rule for rule in grammar_of(lexicon).rules.rules if rule not in shipped]


def _idle_rules(lexicon: Lexicon, nlp: Language) -> Iterator[str]:
    """The shipped rules' examples are about the shipped goods, so only the user's own are tried."""
    shipped = {(r.heading, text) for r in grammar_of(shipped_lexicon()).rules.rules for text in r.examples}
    for rule in _own_rules(lexicon):
        for text in (text for text in rule.examples if (rule.heading, text) not in shipped):
            message = message_of(nlp(cast(Tokenizer, nlp.tokenizer)(text)))
            tags = outline_message(message).tags
            cues = message.grammar.rules.find(tags, rule.role or "buyer").get(rule.signal, ())
            if all(cue.rule.heading != rule.heading for cue in cues):
                seen = " ".join(tags).strip(". ")
                yield f'the rule {rule.heading} does not match its example "{text}", which it sees as: {seen}'

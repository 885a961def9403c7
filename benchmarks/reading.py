"""Speed and memory of the reader: `python -m benchmarks.reading [--messages N]`. A missed target exits 1."""

import argparse
import random
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

import psutil
import spacy
from spacy.pipeline import EntityRuler

from nlu.catalogue import Catalogue, Good
from nlu.lexicon.glossary import Glossary
from nlu.lexicon.loading import load_lexicon
from nlu.network.shipped import shipped_network
from nlu.pipeline import ruler_patterns
from nlu.reader import Reader
from nlu.reading import MAX_TEXT_LENGTH, MAX_TOKENS, ReadBy
from nlu.words.tokens import TOO_MANY, split
from training.cases import read_cases
from training.network.turns import read_turns

CASES = Path(__file__).resolve().parents[1] / "tests" / "data" / "bakery-dev.jsonl"
TURNS = CASES.parent / "turns" / "development.txt"
MOST_TIMES_THE_RULER = 2.5
USUAL_MS = 30
SLOWEST_MS = 300
MOST_GROWTH = 0.1
AWKWARD = (
    "$", "$€", "$1", "9", "1 ", "1,", "1/", "½", "🥚", "\ud800", "\0", "<a ", "i ", "no ", "ok ",
    "ok,", "not ", "deal ", "you ", "egg ", "1 egg ", "1 egg $1 ", "egg 1 ", "$1/c ",
    "one hundred ", "xqzv ", "i will ", "$1 is ", "celia is ", "if ", "ok if ", "no egg ", "$1 no ",
    "no 1 ", "want egg ", "egg,", "a ", "1c", "large ", "not go ",
)  # fmt: skip


def seconds(read: Callable[[str], object], text: str) -> float:
    """Of this thread's CPU, on which the network runs too."""
    start = time.thread_time()
    read(text)
    return time.thread_time() - start


def plain_orders(reader: Reader, texts: Sequence[str]) -> bool:
    texts = [text for text in texts if reader.read(text).read_by is ReadBy.GRAMMAR]
    blank = spacy.blank("en")
    ruler = cast(EntityRuler, blank.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LOWER"}))
    ruler.add_patterns(ruler_patterns(Glossary(load_lexicon())))
    # In turns, so that a busy machine slows both alike.
    pairs = [(seconds(blank, text), seconds(reader.read, text)) for _ in range(10) for text in texts]
    base, ours = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"Blank spaCy with an entity ruler  {base * 1e6:6.0f} us median")
    ratio = f"{ours / base:.2f}x (target {MOST_TIMES_THE_RULER}x)"
    print(f"A plain order                     {ours * 1e6:6.0f} us median, {ratio}")
    return bool(ours / base <= MOST_TIMES_THE_RULER)


def other_lines(reader: Reader) -> bool:
    """Each is read once, in its conversation, since the network remembers a line that it has just read."""
    times = []
    for turn in read_turns(TURNS):
        start = time.thread_time()
        reading = reader.read(turn.text, catalogue=turn.shop.catalogue, scene=turn.scene)
        if reading.read_by is ReadBy.NETWORK:
            times.append((time.thread_time() - start) * 1e3)
    median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    print(f"Any other line                    {median:6.1f} ms median, {p99:.1f} p99 (limit {USUAL_MS})")
    return p99 <= USUAL_MS


def _longest_read(piece: str) -> str:
    """A piece repeated as often as the limits on length and on tokens let it be read in full."""
    repeats = MAX_TEXT_LENGTH // len(piece)
    if any(token.tag == TOO_MANY for token in split(piece * repeats)):
        repeats = MAX_TOKENS // len(split(piece))
    return piece * repeats


def slowest_text(reader: Reader) -> bool:
    """The network gives up on a text of many pieces, so shorter ones can be the slowest."""
    texts = {piece * repeats: piece for piece in AWKWARD for repeats in (50, 75, 100, 150, 300)}
    texts = {text: piece for text, piece in texts.items() if len(text) <= MAX_TEXT_LENGTH}
    texts |= {_longest_read(piece): piece for piece in AWKWARD}
    times = {text: seconds(reader.read, text) for text in texts}
    worst = max(times, key=times.__getitem__)
    slowest = times[worst] * 1e3
    print(
        f"Slowest text                      {slowest:6.1f} ms, {texts[worst]!a} repeated (limit {SLOWEST_MS})"
    )
    return slowest <= SLOWEST_MS


def new_catalogue(reader: Reader) -> None:
    def read_with(name: str) -> None:
        goods = tuple(Good(f"{name} {kind}", "bag") for kind in ("rice", "tea", "beans", "oats", "figs"))
        reader.read("2 bags of tea", catalogue=Catalogue(goods, (name,)))

    median = statistics.median(seconds(read_with, f"brand{letter}") for letter in "abcdefghi")
    print(f"First text with a new catalogue   {median * 1e3:6.1f} ms")


def memory(reader: Reader, texts: Sequence[str], messages: int) -> bool:
    chance = random.Random(0)
    resident = []
    for count in range(1, messages + 1):
        word = "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=9))
        reader.read(f"{chance.choice(texts)} {word} {count}")
        if count in (messages // 10, messages):
            resident.append(psutil.Process().memory_info().rss / 2**20)
            print(f"Resident after {count:>7,} messages   {resident[-1]:6.0f} MB")
    growth = resident[-1] / resident[0] - 1
    print(f"Growth                            {growth:6.1%} (limit {MOST_GROWTH:.0%})")
    return growth <= MOST_GROWTH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=20_000, help="distinct messages for the memory test")
    messages = parser.parse_args().messages
    if shipped_network() is None:
        sys.exit("The benchmark needs the encoder.")
    reader = Reader.load()
    texts = [case.text for case in read_cases(CASES)]
    met = {
        "plain orders": plain_orders(reader, texts),
        "other lines": other_lines(reader),
        "slowest text": slowest_text(reader),
    }
    new_catalogue(reader)
    if messages >= 10:
        met["memory growth"] = memory(reader, texts, messages)
    if missed := [target for target, is_met in met.items() if not is_met]:
        sys.exit(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()

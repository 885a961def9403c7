"""What the classifier sees of a message: its words, their pairs and their runs of characters."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

# A feature's first letter is its kind: a word, a pair of words, or a run of characters.
KINDS = "wpc"


def word_features(word: str) -> list[str]:
    if word.isupper() or not word[:1].isalpha():  # a placeholder or a mark, whose spelling says nothing
        return [f"w{word}"]
    padded = f"<{word}>"
    runs = (padded[start : start + size] for size in (2, 3, 4, 5) for start in range(len(padded) - size + 1))
    return [f"w{word}", *dict.fromkeys(f"c{run}" for run in runs)]


def pair_features(words: Sequence[str]) -> list[str]:
    return [f"p{first}\t{second}" for first, second in dict.fromkeys(pairwise(["<", *words, ">"]))]


def example_key(words: Iterable[str]) -> str:
    """What two sentences share when they differ only in goods, amounts, punctuation and who is called."""
    key = " ".join(word for word in words if word not in {".", ",", "!", "@"})
    return key.removeprefix("NAME ")

"""The pretrained encoder that the network is built on. It is no part of this package."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from nlu.classifier.own_encoder import TOKENIZER_FILE, open_tokenizer

WEIGHTS_FILE = "model.safetensors"
WORDS = "embeddings.word_embeddings.weight"
_PLACES = "embeddings.position_embeddings.weight"
_SIDES = "embeddings.token_type_embeddings.weight"
_WORDS_KEPT = 8192


class Pretrained:
    """Its word pieces and weights, from a folder. The weights stay on disk until they are asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._tokenizer = open_tokenizer(folder / TOKENIZER_FILE)
        places, sides = self.weights(_PLACES, _SIDES).values()
        self.places = places + sides[0]
        self.pieces = lru_cache(_WORDS_KEPT)(self._split)

    def weights(self, *names: str) -> dict[str, NDArray[np.float32]]:
        with self._opened() as file:
            return {name: file.get_tensor(name) for name in names}

    def vectors(self, pieces: Sequence[int]) -> NDArray[np.float32]:
        with self._opened() as file:
            table = file.get_slice(WORDS)
            words = np.concatenate([table[piece : piece + 1] for piece in pieces])
        return np.asarray(words + self.places[: len(pieces)])

    def _opened(self) -> Any:
        """Anew each time: the file is mapped, and would end up resident if it were kept open."""
        return safe_open(self.folder / WEIGHTS_FILE, "numpy")

    def _split(self, words: str) -> Sequence[int]:
        # The tokenizer refuses half of a surrogate pair, which JSON can carry.
        return tuple(self._tokenizer.encode(words.encode(errors="replace").decode()).ids[1:-1])

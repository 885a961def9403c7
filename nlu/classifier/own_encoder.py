"""A user's own sentence encoder in ONNX form, whose vector the intent classifier reads beside its n-grams."""

import json
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from tokenizers import Tokenizer

from nlu.errors import ModelError
from nlu.network.runtime import open_graph
from nlu.pipeline import message_of

SENTENCE_VECTOR = "sentence_vector"  # the key in `doc.user_data`
NETWORK_FILES = ("onnx/model.onnx", "model.onnx")
TOKENIZER_FILE = "tokenizer.json"
POOLING_FILE = "1_Pooling/config.json"
TRAINED_POOLING_FILE = "pooling.json"  # in a model: the modes that its classifier was trained with
MAX_TOKENS = 128

# Sentence-transformers' modes, in the order that it joins them, each with its flag in older files.
_POOLING: dict[str, tuple[str, Callable[[NDArray[np.float32]], Any]]] = {
    "cls": ("cls_token", lambda tokens: tokens[0]),
    "max": ("max_tokens", lambda tokens: tokens.max(axis=0)),
    "mean": ("mean_tokens", lambda tokens: tokens.mean(axis=0)),
    "mean_sqrt_len_tokens": ("mean_sqrt_len_tokens", lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5),
    "weightedmean": ("weightedmean_tokens", lambda tokens: np.average(tokens, 0, np.arange(len(tokens)) + 1)),
    "lasttoken": ("lasttoken", lambda tokens: tokens[-1]),
}


class Encoder:
    """A network and its tokenizer, from a folder laid out as sentence-transformers does it."""

    def __init__(self, folder: Path, pooling: Sequence[str] = ()) -> None:
        network = next((name for name in NETWORK_FILES if (folder / name).is_file()), None)
        if network is None or not (folder / TOKENIZER_FILE).is_file():
            needs = f"{TOKENIZER_FILE} and {' or '.join(NETWORK_FILES)}"
            raise ModelError(f"{folder}: not a sentence encoder, which needs {needs}")
        self._folder = folder
        # A large network keeps its weights in a second file.
        wanted = (network, f"{network}_data", TOKENIZER_FILE, POOLING_FILE)
        self._files = [name for name in wanted if (folder / name).is_file()]
        try:
            self._session = open_graph(folder / network)
            self._tokenizer = open_tokenizer(folder / TOKENIZER_FILE)
            self._inputs = [entry.name for entry in self._session.get_inputs()]
            self._pooling = pooling or _pooling_modes(_pooling_config(folder))
            self.encode("a trial sentence")
        except Exception as error:  # both libraries raise bare Exception subclasses
            raise ModelError(f"{folder}: this sentence encoder cannot be run ({error})") from error

    def encode(self, text: str) -> NDArray[np.float32]:
        """The text's vector, of length 1."""
        # The tokenizer refuses half of a surrogate pair, which JSON can carry.
        ids = list(self._tokenizer.encode(text.encode(errors="replace").decode()).ids) or [0]
        if len(ids) > MAX_TOKENS:
            ids = [*ids[: MAX_TOKENS - 1], ids[-1]]
        row = np.array([ids], np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        output = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        if output.ndim == 2:
            output = np.concatenate([_POOLING[mode][1](output) for mode in self._pooling])
        return np.asarray(output / max(float(np.linalg.norm(output)), 1e-9), np.float32)

    def copy_to(self, folder: Path) -> None:
        for name in self._files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self._folder / name, folder / name)
        (folder / TRAINED_POOLING_FILE).write_text(json.dumps(self._pooling), encoding="utf-8")


def _pooling_config(folder: Path) -> Any:
    path = folder / POOLING_FILE
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    flagged = [mode for mode, (flag, _) in _POOLING.items() if config.get(f"pooling_mode_{flag}")]
    named = config.get("pooling_mode") or flagged or "mean"
    modes = [named] if isinstance(named, str) else named
    if unknown := [mode for mode in modes if mode not in _POOLING]:
        raise ValueError(f"its pooling mode {unknown[0]!r} is none of {', '.join(_POOLING)}")
    return modes


def _trained_pooling(folder: Path) -> list[str]:
    """A model that does not say was trained on the mean, unless the encoder had the older flag for `cls`."""
    if (folder / TRAINED_POOLING_FILE).is_file():
        return list(json.loads((folder / TRAINED_POOLING_FILE).read_bytes()))
    return ["cls" if _pooling_config(folder).get("pooling_mode_cls_token") else "mean"]


def open_tokenizer(path: Path) -> Any:
    spec = json.loads(path.read_bytes()) | {"padding": None, "truncation": None}
    tokenizer = Tokenizer.from_str(json.dumps(spec))
    # Since tokenizers 1.0 only a compiled tokenizer encodes.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


class SentenceEncoder:
    """The component that leaves each message's vector in `doc.user_data`."""

    def __init__(self) -> None:
        self._encoder: Encoder | None = None

    @property
    def encoder(self) -> Encoder:
        if self._encoder is None:
            raise ValueError("no sentence encoder is loaded; use `humaine-agent train --encoder`")
        return self._encoder

    def use(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def __call__(self, doc: Doc) -> Doc:
        doc.user_data[SENTENCE_VECTOR] = self.encoder.encode(message_of(doc).text)
        return doc

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        self.encoder.copy_to(Path(path))

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> Self:
        self.use(Encoder(Path(path), _trained_pooling(Path(path))))
        return self


@Language.factory("sentence_encoder")
def make_sentence_encoder(nlp: Language, name: str) -> SentenceEncoder:
    return SentenceEncoder()

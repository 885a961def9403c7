"""The network that comes with the package. One copy serves every reader in a process.

Importing this loads neither spaCy nor ONNX Runtime.
"""

import json
import logging
from enum import StrEnum
from pathlib import Path
from threading import Lock, Thread
from typing import TYPE_CHECKING

from nlu.errors import ModelError
from nlu.network.download import EncoderFiles, named_folder

if TYPE_CHECKING:
    from nlu.network.session import Network

TRAINED = Path(__file__).parent / "trained"
GRAPH_FILE = "network.onnx"
ADAPTER_FILE = "adapter.safetensors"
NOTES_FILE = "network.json"

log = logging.getLogger("nlu.network")


class Status(StrEnum):
    LOADING = "loading"
    DOWNLOADING = "downloading"
    READY = "ready"
    MISSING = "missing"


def encoder_of(trained: Path) -> EncoderFiles:
    return EncoderFiles.named(json.loads((trained / NOTES_FILE).read_bytes())["encoder"])


class SharedNetwork:
    """Calling it gives the network, or None without its encoder. The first call fetches and loads them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.status = Status.LOADING
        self.waits_for_download = True  # A server does not, and has None meanwhile.
        self._network: Network | None = None
        self._first_call = Lock()

    def __call__(self) -> "Network | None":
        with self._first_call:
            if self.status is Status.LOADING:
                self._begin()
        return self._network

    def __reduce__(self) -> str:
        return "shipped_network"

    def do_without(self) -> None:
        """For a worker process, whose parent has already tried and said why not."""
        self.status = Status.MISSING

    def _begin(self) -> None:
        encoder = encoder_of(self.folder)
        if not encoder.lacking(encoder.folder):
            self._load(encoder.folder)
        elif self.waits_for_download or named_folder():
            self._fetch(encoder)
        else:
            self.status = Status.DOWNLOADING
            log.warning("downloading %s, once; until it has come, only plain wording is read", encoder.name)
            Thread(target=self._fetch, args=[encoder], name="download", daemon=True).start()

    def _fetch(self, encoder: EncoderFiles) -> None:
        try:
            self._load(encoder.fetch())
        except ModelError as error:
            log.warning(
                "warning: only plain wording is read, since %s. `humaine-agent download` gets the encoder",
                error,
            )
            self.status = Status.MISSING

    def _load(self, encoder_folder: Path) -> None:
        from nlu.network.pretrained import Pretrained
        from nlu.network.session import Network

        self._network = Network(self.folder, Pretrained(encoder_folder))
        self.status = Status.READY


shipped_network = SharedNetwork(TRAINED)

"""Finds a sentence encoder in a folder, or downloads it from the Hugging Face Hub."""

import re
from pathlib import Path

from nlu.classifier.own_encoder import NETWORK_FILES, POOLING_FILE, TOKENIZER_FILE, Encoder
from nlu.errors import ModelError
from nlu.files.text import is_folder
from nlu.network.download import first_line, hub_client

SUGGESTED_ENCODER = "Xenova/all-MiniLM-L6-v2"


def find_encoder(name_or_folder: str) -> Encoder:
    """A folder of that name wins over the Hub. Raises ModelError."""
    folder = Path(name_or_folder).expanduser()
    if is_folder(folder):
        return Encoder(folder)
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name_or_folder):
        raise ModelError(f"{name_or_folder}: neither a folder nor a Hub name such as {SUGGESTED_ENCODER}")
    return Encoder(_download(name_or_folder))


def _download(name: str) -> Path:
    hf_hub_download = hub_client().hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    unanswered: dict[str, Exception] = {}

    def optional(file: str) -> str | None:
        try:
            return str(hf_hub_download(name, file))
        except LocalEntryNotFoundError as error:  # not in the cache, and the Hub cannot be asked
            unanswered[file] = error
        except EntryNotFoundError:
            pass
        return None

    try:
        folder = Path(hf_hub_download(name, TOKENIZER_FILE)).parent
        # Before the weights, so that a download cut short never leaves them cached without their pooling.
        optional(POOLING_FILE)
        network = next((file for file in NETWORK_FILES if optional(file)), None)
        if network:
            optional(f"{network}_data")
        elif failures := [unanswered[file] for file in NETWORK_FILES if file in unanswered]:
            raise failures[0]
    except Exception as error:  # which HTTP library raises it depends on the client's version
        raise ModelError(
            f"{name}: no such folder, and it cannot be downloaded ({first_line(error)}). "
            "Check the name and the connection, or give a folder that holds the encoder"
        ) from error
    if network is None:
        raise ModelError(f"{name}: it has no ONNX weights; choose one that has, such as {SUGGESTED_ENCODER}")
    return folder

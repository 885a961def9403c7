"""Finds the pretrained encoder's files on this machine, or fetches them once from the Hugging Face Hub."""

import hashlib
import os
import shutil
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from platformdirs import user_cache_path

from nlu.errors import ModelError

FOLDER_VARIABLE = "HUMAINE_ENCODER"
ENCODERS = Path(__file__).with_name("encoders.toml")
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"


def named_folder() -> Path | None:
    """Where the user keeps the encoder. Nothing is then downloaded unless they ask for it."""
    return Path(named).expanduser() if (named := os.environ.get(FOLDER_VARIABLE)) else None


def hub_client() -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read at the import
    import huggingface_hub

    return huggingface_hub


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


def _checksum(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


@dataclass(frozen=True, slots=True)
class EncoderFiles:
    name: str
    revision: str
    checksums: Mapping[str, str]

    @classmethod
    def named(cls, name: str) -> Self:
        known = tomllib.loads(ENCODERS.read_text(encoding="utf-8"))
        if name not in known:
            raise ModelError(f"{name}: the encoder should be {' or '.join(known)}")
        return cls(name, **known[name])

    @property
    def folder(self) -> Path:
        return named_folder() or self._cache

    @property
    def _cache(self) -> Path:
        return user_cache_path("humaine-agent", appauthor=False) / self.name.rpartition("/")[2]

    def lacking(self, folder: Path) -> list[str]:
        """The files that are missing from a folder, or are not the right ones."""
        return [file for file, checksum in self.checksums.items() if _checksum(folder / file) != checksum]

    def fetch(self) -> Path:
        """The folder with the right files, downloaded if need be and allowed. Raises ModelError."""
        if (folder := named_folder()) is None:
            return self.download(self._cache)
        if lacking := self.lacking(folder):
            raise ModelError(f"{FOLDER_VARIABLE} names {folder}, which lacks the {lacking[0]} of {self.name}")
        return folder

    def download(self, folder: Path) -> Path:
        """Makes no call if the folder is complete. Raises ModelError."""
        if not self.lacking(folder):
            return folder
        from filelock import FileLock

        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / ".lock"):  # Of several processes, one downloads and the rest find it done.
                lacking = self.lacking(folder)
                if folder != self._cache and (
                    taken := [file for file in lacking if (folder / file).exists()]
                ):
                    raise ModelError(f"{folder / taken[0]} is not that of {self.name}; move it away first")
                for file in lacking:
                    self._download_file(file, folder)
        except OSError as error:
            raise ModelError(f"{folder} cannot be written ({error.strerror})") from error
        return folder

    def _download_file(self, file: str, folder: Path) -> None:
        """It gets its place only once it is whole and right."""
        unchecked = folder / ".download"
        try:
            hub = hub_client()
            # This fails at once with no connection, where the download would go on trying for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(self.name, file, revision=self.revision), token=False)
            hub.hf_hub_download(self.name, file, revision=self.revision, local_dir=unchecked, token=False)
        except Exception as error:  # which HTTP library raises it depends on the client's version
            reason = first_line(error.__cause__ or error)
            raise ModelError(f"{self.name} cannot be downloaded ({reason})") from error
        is_right = _checksum(unchecked / file) == self.checksums[file]
        if is_right:
            (unchecked / file).replace(folder / file)
        shutil.rmtree(unchecked)
        if not is_right:
            raise ModelError(f"the {file} that was downloaded for {self.name} has the wrong checksum")

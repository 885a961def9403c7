"""The files that `init` writes beside the patterns and examples."""

import json
from importlib.resources import files
from pathlib import Path

from agent.bakery import SHOP_FILE
from agent.seller.wording import WORDINGS
from nlu.errors import SourceError


def write_starter(folder: Path) -> None:
    """Raises SourceError."""
    names = ("agent.toml", "voice.toml", "my_strategy.py", "dialogues.jsonl")
    texts = {name: files(__package__).joinpath(name).read_text(encoding="utf-8") for name in names}
    texts["shop.toml"] = SHOP_FILE
    texts["voice.toml"] += "".join(
        f"# {key} = {json.dumps(wordings[:1], ensure_ascii=False)}\n"
        for key, wordings in WORDINGS.items()
        if f"\n{key} = " not in texts["voice.toml"].partition("[lines]")[2]
    )
    try:
        for name, text in texts.items():
            (folder / name).write_bytes(text.encode())
    except OSError as error:
        raise SourceError(folder, f"cannot be written ({error.strerror})") from error

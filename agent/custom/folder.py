"""The working folder as a whole agent: `agent.toml` names its parts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from agent.custom.sources import CORRECTIONS, changed_since
from agent.custom.tomlfile import TomlFile
from nlu.files.text import printable

FILE = Path("agent.toml")
_EXAMPLES = {"shop": "shop.toml", "voice": "voice.toml", "model": "model", "strategy": "my_strategy:Mine"}

Tell = Callable[[str], object]


def named_parts() -> dict[str, Any] | None:
    """Each as its flag would give it, or None in a folder that is no agent's. Raises SourceError."""
    if not FILE.is_file():
        return None
    file = TomlFile(FILE)
    file.check_known([], ("version", *_EXAMPLES), "setting")
    named = {part: file.root[part] for part in _EXAMPLES if part in file.root}
    for part, name in named.items():
        if not (isinstance(name, str) and name.strip()):
            file.refuse([part], f'should be a name in quotes, such as "{_EXAMPLES[part]}"')
        if not name.isprintable():
            file.refuse([part], "a backslash starts an escape here, so write the path with /")
    return {part: Path(name) if part in ("shop", "model") else name for part, name in named.items()}


def own_corrections() -> Path | None:
    """Where the practice page keeps corrections, if a bare `train` here builds the agent's model."""
    return CORRECTIONS.absolute() if "model" in (named_parts() or {}) else None


def announcement(parts: dict[str, Any]) -> str:
    listed = ", ".join(f"{part} {name}" for part, name in parts.items())
    return printable(f"Using {FILE}: {listed}")


def with_folder(tell: Tell, **given: Any) -> dict[str, Any]:
    """The parts that were given, with the folder's for those that are None. Raises SourceError."""
    named = named_parts() or {}
    used = {part: named[part] for part in given if given[part] is None and part in named}
    if not used:
        return given
    model = used.get("model")
    if model and not model.exists():
        tell(announcement(used | {"model": f"shipped (until `humaine-agent train` builds {model}/)"}))
        return given | used | {"model": None}
    tell(announcement(used))
    if model and (changed := changed_since(model)):
        more = f" and {len(changed) - 1} more" if changed[1:] else ""
        newer = printable(f"{changed[0]}{more}")
        tell(f"warning: the sources are newer than the model ({newer}); run `humaine-agent train`")
    return given | used

"""Loads a class of the user's, and says where their code went wrong."""

import sys
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any

_OURS = ("agent", "exchange", "pydantic", *sys.stdlib_module_names)


def load_class(spec: str, example: str) -> Any:
    """Named by `module:Class`. The module may be installed or lie in the working folder. Raises anything."""
    module, _, name = spec.rpartition(":")
    if not module or not name:
        raise ValueError(f"it must be written module:Class, such as {example}")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return getattr(import_module(module.removesuffix(".py")), name)


def with_place(error: BaseException) -> str:
    """The error, with the last line of the user's code that led to it."""
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _OURS
    ]
    return f"{type(error).__name__}: {error}{places[-1] if places else ''}"

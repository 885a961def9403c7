"""An editable copy of the shipped patterns and examples."""

import shutil
from pathlib import Path

from nlu.errors import SourceError
from nlu.lexicon.loading import DEFAULT_PATTERNS
from training.sources import CORPUS, SETTINGS_FILE, SOURCES_FORMAT, TOPICS

_SETTINGS = f"""\
# What `humaine-agent train` reads in this folder:
#   patterns/  goods, units, names, currencies, entities and rules of your own; each file explains itself
#   examples/  INTENT.txt or INTENT.TOPIC.txt, one sentence a line; a new file name makes a new intent.
#              A Watson skill or CSV, or a file of corrections, can go here too
#   topics/    TOPIC.txt, your own questions or remarks, one a line; a new file name makes a new topic
format = {SOURCES_FORMAT}

# But for the shipped rules and topics, which are always in force, this folder is a whole copy:
# what you delete from it is gone from your model.
# To keep only your additions here and take the rest from the shipped sources, set this to true.
extend = false
"""
_RULES = """\
# Rules of your own, which win over the shipped reader. docs/rules.md explains them.
#
# [commit.put_it_there]
# patterns = ["^ put it there $"]
# examples = ["Put it there!"]
"""


def write_sources(folder: Path) -> None:
    """Fill a new or empty folder. Raises SourceError."""
    try:
        if folder.exists() and (not folder.is_dir() or any(e.name[0] != "." for e in folder.iterdir())):
            raise SourceError(folder, "already exists and is not an empty folder; choose another name")
        for name, origin, pattern in (
            ("patterns", DEFAULT_PATTERNS, "*.toml"),
            ("examples", CORPUS, "*.txt"),
        ):
            (folder / name).mkdir(parents=True)
            for file in origin.glob(pattern):
                if not file.name.startswith(("rules.", "phrases.")):
                    shutil.copyfile(file, folder / name / file.name)  # not its mode, which may be read-only
        (folder / TOPICS.name).mkdir()
        (folder / "patterns/rules.toml").write_bytes(_RULES.encode())
        (folder / SETTINGS_FILE).write_bytes(_SETTINGS.encode())
    except OSError as error:
        raise SourceError(folder, f"cannot be written ({error.strerror})") from error

"""Watson's Java patterns as patterns of the `regex` package, which the reader runs."""

import re

import regex

# Java's syntax, and Python's for the same thing.
_CLASSES = {
    "Alpha": "a-zA-Z",
    "Alnum": "a-zA-Z0-9",
    "Digit": "0-9",
    "Lower": "a-z",
    "Upper": "A-Z",
    "XDigit": "0-9a-fA-F",
    "Punct": r"!-/:-@\[-`{-~",
    "Space": r"\x20\t-\r",
    "Blank": r" \t",
}
# Java's shorthands are ASCII. Each ends in a range, so that a hyphen after it in a class stays a hyphen.
_SHORTHANDS = {
    r"\d": _CLASSES["Digit"],
    r"\s": _CLASSES["Space"],
    r"\w": "_" + _CLASSES["Alnum"],
    r"\D": r"\x00-/:-\U0010ffff",
    r"\S": r"\x00-\x08\x0e-\x1f!-\U0010ffff",
    r"\W": r"\x00-/:-@\[-^`{-\U0010ffff",
}
_JAVA_SYNTAX = re.compile(
    r"\\Q(?P<quoted>.*?)(?:\\E|$)|\\p\{(?P<name>\w+)\}|\\k<(?P<group>\w+)>|\\.|\(\?<(?=\w)"
    r"|(?P<repeat>\{\d+, +\d*\})|."
)
_PLAIN_SWAPS = {"(?<": "(?P<", r"\z": r"\Z"}


def python_pattern(java: str) -> str:
    """Raises re.error for a pattern that is wrong, or that Python has no way to say."""
    parts = []
    in_class = False
    for match in _JAVA_SYNTAX.finditer(java):
        part = _PLAIN_SWAPS.get(match[0], match[0])
        if match["quoted"] is not None:
            part = re.escape(match["quoted"])
        elif match["repeat"] and not in_class:
            part = part.replace(" ", "")  # or it would be taken for plain text, and never match
        elif match["group"]:
            part = f"(?P={match['group']})"
        elif members := _CLASSES.get(match["name"]) or _SHORTHANDS.get(match[0]):
            part = members if in_class else f"[{members}]"
        elif in_class and (match[0] == "[" or java.startswith("&&", match.start())):
            raise re.error("one character class inside another")
        in_class = match[0] == "[" or (in_class and match[0] != "]")
        parts.append(part)
    try:
        return regex.compile("".join(parts)).pattern
    except regex.error as error:
        raise re.error(str(error).partition(" at position")[0]) from None


_ELEMENT = re.compile(
    r"""(?P<atom> \\[pP]\{\w+\} | \\. | \[(?:\\.|[^]\\])*\] | \(\?(?:P<\w+>|<?[=!]|[a-z-]*:|>) | . )
        (?: (?P<times> [?*+] | \{\d+,?\d*\} ) (?P<manner> [?+]? ) )?""",
    re.VERBOSE | re.DOTALL,
)
# A group's outline has each element's count: 1, ?, * or +. This finds a branch that one repeat can fill.
_LONE_REPEAT = re.compile(r"(?:^|\|)[?*]*[*+][?*]*(?:\||$)")


def has_nested_repeats(pattern: str) -> bool:
    """Whether a repeated group can split the same text in countless ways, as (a*)* and (a+b?)+ can."""
    outlines = [""]
    for element in _ELEMENT.finditer(pattern):
        atom, times = element["atom"], element["times"] or ""
        if atom.startswith("("):
            outlines.append("")
            continue
        holds_repeat = atom == ")" and len(outlines) > 1 and bool(_LONE_REPEAT.search(outlines.pop()))
        repeats = times.endswith(("*", "+", ",}")) and element["manner"] != "+"
        if holds_repeat and repeats:
            return True
        counts = "?*" if times.startswith(("?", "*", "{0")) else "1+"
        outlines[-1] += atom if atom == "|" else counts[holds_repeat or repeats]
    return False

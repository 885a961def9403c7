"""A dialog node's condition, where it is made of intents and entities alone."""

import ast
import re

from nlu.files.text import tidy
from nlu.watson.dialog import IRRELEVANT, TRUE, WELCOME, Condition, entity_fact
from training.watson.entities import BUILT_IN

ALWAYS = Condition(needs="all", parts=())
_LONGEST = 2048  # as in Watson
_DEEPEST = 20
_PIECE = re.compile(
    r"(?P<intent>#\w[\w.-]*)|@(?P<entity>\w[\w-]*)(?::(?:\((?P<phrase>[^)]+)\)|(?P<word>\w[\w-]*)))?|&&|\|\||\w+|\S"
)
_OPERATORS = {"&&": "and", "||": "or", "!": "not", **{same: same for same in ("and", "or", "not", "(", ")")}}
_WORDS = {
    "anything_else": TRUE,
    "conversation_start": WELCOME,
    **{same: same for same in (TRUE, "false", WELCOME, IRRELEVANT)},
}


def parse_condition(text: str) -> Condition | None:
    """None for one that needs context, an expression or a system entity that we do not find."""
    if len(text) > _LONGEST:
        return None
    # Watson's operators bind as Python's do, so Python's parser finds the structure. Nothing is run.
    pieces = []
    for piece in _PIECE.finditer(text):
        if operator := _OPERATORS.get(piece[0].lower()):
            pieces.append(operator)
        elif fact := _fact(piece):
            pieces.append(f"({fact!r})")
        else:
            return None
    try:
        return Condition(needs="all", parts=(_part(ast.parse(" ".join(pieces), mode="eval").body, _DEEPEST),))
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # the last is the parser's own stack
        return None


def _fact(piece: re.Match[str]) -> str | None:
    if not (entity := piece["entity"]):
        return piece["intent"] or _WORDS.get(piece[0].lower())
    if entity.startswith("sys-") and entity not in BUILT_IN:
        return None
    value = piece["phrase"] or piece["word"]
    return entity_fact(entity, value and tidy(value))


def _part(node: ast.expr, depth_left: int) -> str | Condition:
    match node:
        case ast.Constant(value=str(fact)):
            return fact
        case ast.BoolOp(op=operator, values=values) if depth_left:
            parts = tuple(_part(value, depth_left - 1) for value in values)
            return Condition(needs="all" if isinstance(operator, ast.And) else "any", parts=parts)
        case ast.UnaryOp(operand=operand) if depth_left:
            return Condition(needs="none", parts=(_part(operand, depth_left - 1),))
    raise ValueError("not a plain condition")

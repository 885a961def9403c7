"""The dialog nodes of a skill that can answer one message with text, in the order that Watson tries them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError

from nlu.watson.dialog import Condition, Dialog, Node
from training.jsonfiles import Located
from training.watson.conditions import ALWAYS, parse_condition

_EXPRESSION = re.compile(r"<\?|(?<!\\)\$(\(|[^\W\d])|(?<![\w\\])@\w")
_ESCAPE = re.compile(r"\\([$@#])")
_DEEPEST = 20  # folders within folders


class _Variation(Located):
    text: str = ""


class _Response(Located):
    response_type: str = "text"
    text: str = ""
    values: tuple[str | _Variation, ...] = ()
    selection_policy: str = ""

    def lines(self) -> list[list[str]]:
        """Each with its variations."""
        texts = [each if isinstance(each, str) else each.text for each in (self.text, *self.values)]
        texts = [text.strip() for text in texts if text.strip()]
        return [[text] for text in texts] if self.selection_policy == "multiline" or not texts else [texts]


class _Output(Located):
    text: str | tuple[str, ...] | _Response = ""
    generic: tuple[_Response, ...] = ()

    def responses(self) -> Sequence[_Response]:
        """`text` is the older form, which some exports keep as a copy of `generic`."""
        if self.generic:
            return self.generic
        if isinstance(self.text, _Response):
            return [self.text]
        return [_Response(text=text) for text in ([self.text] if isinstance(self.text, str) else self.text)]


class _NextStep(Located):
    behavior: str = "get_user_input"


class _Node(Located):
    dialog_node: str = ""
    type: str = "standard"
    title: str = ""
    conditions: str = ""
    parent: str | None = None
    previous_sibling: str | None = None
    output: _Output = _Output()
    next_step: _NextStep = _NextStep()
    disabled: bool = False
    context: Any = None
    actions: Any = None

    @property
    def label(self) -> str:
        return " ".join((self.title or self.conditions or self.dialog_node).split())[:60]


def read_dialog(entries: Sequence[Any]) -> tuple[Dialog, list[str]]:
    """What is carried over, and a note on each thing that is not."""
    nodes, unread = [], []
    for number, entry in enumerate(entries, 1):
        try:
            nodes.append(_Node.model_validate(entry))
        except ValidationError:  # The intents are worth having without it.
            unread.append(f"dialog node {number} of the file: it has a form that is not known")
    tree = _Tree(nodes)
    kept = tuple(each for node in tree.children(None) for each in tree.flatten(node, ()))
    return Dialog(nodes=kept), unread + tree.left_out


class _Tree:
    def __init__(self, nodes: Sequence[_Node]) -> None:
        self._by_parent: defaultdict[str | None, list[_Node]] = defaultdict(list)
        for node in nodes:
            self._by_parent[node.parent].append(node)
        self.left_out: list[str] = []

    def children(self, parent: str | None) -> list[_Node]:
        """An export lists them in any order, each with the one before it. They are given out once."""
        siblings = self._by_parent.pop(parent, [])
        names, after = {node.dialog_node for node in siblings}, {n.previous_sibling: n for n in siblings}
        ordered = {}
        for first in (node for node in siblings if node.previous_sibling not in names):
            node: _Node | None = first
            while node:
                ordered[id(node)] = node
                node = after.pop(node.dialog_node, None)
        ordered |= {id(node): node for node in siblings}  # any that a damaged chain does not reach
        return [node for node in ordered.values() if not node.disabled]

    def flatten(self, node: _Node, above: tuple[tuple[_Node, Condition], ...]) -> Iterator[Node]:
        """A node in a folder, or a conditional response, needs the conditions `above` it too."""
        place = " > ".join(f'"{each.label}"' for each in (*(parent for parent, _ in above), node))
        own = parse_condition(node.conditions)
        if not node.conditions.strip() and node.type in ("folder", "response_condition"):
            own = ALWAYS
        if own is None or len(above) > _DEEPEST:
            self.left_out.append(f"dialog node {place}: its condition is not made of intents and entities")
            return
        path = (*above, (node, own))
        condition = Condition(needs="all", parts=tuple(each for _, each in path))
        if node.type == "frame":
            self.left_out.append(f"dialog node {place}: it has slots")
            yield Node(condition=condition)
            return
        responses, lost = _plain_responses(node)
        tried, later = self._within(node, goes_on=not (responses or lost))
        if lost := [*lost, *_effects(node, later)]:
            self.left_out.append(f"dialog node {place}: {'; '.join(lost)}")
        for child in tried:
            yield from self.flatten(child, path)
        if node.type != "folder":
            yield Node(condition=condition, responses=responses)

    def _within(self, node: _Node, goes_on: bool) -> tuple[list[_Node], list[_Node]]:
        """The children that answer the same message, and those that wait for the next one."""
        children = self.children(node.dialog_node)
        responses = [child for child in children if child.type == "response_condition"]
        others = [child for child in children if child.type != "response_condition"]
        if node.type == "folder" or (goes_on and node.next_step.behavior == "skip_user_input"):
            return responses + others, []
        return responses, others


def _plain_responses(node: _Node) -> tuple[tuple[tuple[str, ...], ...], list[str]]:
    """None of them if one has no plain variation, since the rest would be half an answer."""
    responses = node.output.responses()
    kinds = dict.fromkeys(each.response_type for each in responses if each.response_type != "text")
    lost = [f"its {kind} response" for kind in kinds]
    lines = [line for each in responses if each.response_type == "text" for line in each.lines()]
    plain = tuple(
        tuple(_ESCAPE.sub(r"\1", text) for text in line if not _EXPRESSION.search(text)) for line in lines
    )
    if sum(map(len, plain)) < sum(map(len, lines)):
        lost.append("its text with a variable or an expression")
    return plain if all(plain) else (), lost


def _effects(node: _Node, later: list[_Node]) -> Iterator[str]:
    if node.context:
        yield "the context that it sets"
    if node.actions:
        yield "its actions"
    if node.next_step.behavior == "jump_to":
        yield "its jump"
    if later:
        yield f"its child nodes ({len(later)})"

import json
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.common import JsonOption, ModelOption, fail, load_reader
from nlu import wire
from nlu.catalogue import Catalogue, Good
from nlu.errors import TextTooLongError
from nlu.reading import Reading

if TYPE_CHECKING:
    from rich.console import Console


class Role(StrEnum):
    BUYER = "buyer"
    SELLER = "seller"


def parse(
    text: Annotated[str, typer.Argument(help="The message. In a shell, single quotes keep its $ signs.")],
    role: Annotated[Role, typer.Option(help="Who says it.")] = Role.BUYER,
    goods: Annotated[
        list[str] | None,
        typer.Option(
            "--good", metavar="NAME[=UNIT]", help="Read with a catalogue of these goods. Repeatable."
        ),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also show the commands and rules behind it.")
    ] = False,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the entities and the bid that a message is read as."""
    from rich.console import Console

    catalogue = Catalogue(tuple(map(_good, goods))) if goods else None
    try:
        reading = load_reader(model).read(text, role, catalogue)
    except TextTooLongError as error:
        fail(error)
    if as_json:
        shape = wire.classification(reading) | {"input": {"text": text, "role": role}}
        typer.echo(json.dumps(shape | {"bid": wire.bid(reading.bid)}, indent=2))
    else:
        _show(reading, explain, Console())


def _good(option: str) -> Good:
    name, _, unit = (part.strip() for part in option.partition("="))
    if not name:
        fail(f"--good {option!r} has no name; write it as apple or as rice=kilogram")
    return Good(name, unit or "each")


def _show(reading: Reading, explain: bool, console: "Console") -> None:
    from rich import box
    from rich.table import Table

    from training.terminal import plain, say

    if reading.entities:
        table = Table(
            "Entity", "Text", "Location", "Value", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
        )
        for entity in reading.entities:
            said = (
                reading.text[entity.start : entity.end]
                .encode(console.encoding, "replace")
                .decode(console.encoding)
            )
            value = f"{entity.value} {entity.unit or ''}"
            table.add_row(plain(entity.entity), plain(said), f"{entity.start}-{entity.end}", plain(value))
        console.print(table, "")
    bid = reading.bid
    lines = {
        "Intents": ", ".join(f"{intent.name} {intent.confidence:.2f}" for intent in reading.intents[:4]),
        "Bid": bid.type + " (hedged)" * reading.hedged + " (unsure)" * reading.unsure,
        "Goods": ", ".join(f"{good} {amount:f}" for good, amount in bid.quantity.items()),
        "Price": f"{bid.price.value:f} {bid.price.unit}" if bid.price else "",
        "No amount": ", ".join(bid.missing_amounts),
        "Unclear unit": ", ".join(f"{good} in {unit}" for good, unit in bid.unclear_units.items()),
        "Not on sale": ", ".join(bid.unknown_goods),
    }
    if explain:
        lines["Words"] = reading.plain_text
        lines["Sums"] = ", ".join(
            f"{price.money.value:f} {price.money.unit} {price.role}{' per unit' * price.per_unit}"
            for price in reading.prices
        )
        lines["Commands"] = f"\n{'':<13}".join(
            f'{each}  "{reading.text[each.start : each.end]}"' for each in reading.commands
        )
        lines["Rules"] = ", ".join(reading.rules)
    for label, line in lines.items():
        if line:
            say(console, f"{label:<13}{line}", "bold" if label == "Bid" else "")

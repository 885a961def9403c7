import json
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.common import JsonOption, ModelOption, NamedParts, ShopOption, fail
from nlu import wire
from nlu.catalogue import Catalogue, Good
from nlu.reading import Reading
from nlu.scene import Scene

if TYPE_CHECKING:
    from rich.console import Console

    from agent.seller.shop import Shop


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
    after: Annotated[
        str | None,
        typer.Option(
            metavar="CONVERSATION",
            help="Read it as a reply, as in '4 egg, 2 flour $6.50'. See training/turns/README.md.",
        ),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also show what read it, how surely, and as which commands.")
    ] = False,
    model: ModelOption = None,
    as_json: JsonOption = False,
    shop: ShopOption = None,
) -> None:
    """Show the entities and the bid that a message is read as."""
    from rich.console import Console

    from agent.bakery import BAKERY

    if goods and shop:
        fail("--good and --shop both say what is on sale; give one of them")
    parts = NamedParts(model=model) if goods else NamedParts(shop=shop, model=model)
    own_shop = parts.shop
    catalogue = None if own_shop == BAKERY else own_shop.catalogue
    if goods:
        catalogue = Catalogue(tuple(map(_good, goods)))
    scene = None
    if after is not None:
        scene, catalogue = _conversation(after, role, catalogue, own_shop)
    reading = parts.reader.read(text, role, catalogue, scene)
    if as_json:
        shape = wire.classification(reading) | {"input": {"text": text, "role": role}}
        shape["bid"] = wire.bid(reading.bid)
        if explain:
            commands = [str(command) for command in reading.commands]
            shape |= {"read_by": reading.read_by, "confidence": reading.confidence, "commands": commands}
        typer.echo(json.dumps(shape, indent=2))
    else:
        _show(reading, explain, Console())


def _good(option: str) -> Good:
    name, _, unit = (part.strip() for part in option.partition("="))
    if not name:
        fail(f"--good {option!r} has no name; write it as apple or as rice=kilogram")
    return Good(name, unit or "each")


def _conversation(
    after: str, role: Role, catalogue: Catalogue | None, own: "Shop"
) -> tuple[Scene, Catalogue]:
    """In the bakery, unless goods or a shop were given."""
    from agent import bakery
    from agent.seller.resolve.scene import recipes_of
    from training.network.turns import BAKERY, Shop, parse_scene

    shop = Shop({good.name: good.unit for good in catalogue.goods}) if catalogue else BAKERY
    if own != bakery.BAKERY:
        shop = replace(shop, recipes=recipes_of(own.typical_stock))
    try:
        scene = parse_scene(after.strip().removeprefix("@"), shop)
    except ValueError as error:
        fail(f"--after: {error}. Write it as in '4 egg, 2 flour $6.50', in single quotes")
    scene = replace(scene, selling=scene.selling or role is Role.SELLER)
    if own == bakery.BAKERY:
        return scene, shop.catalogue
    return replace(scene, listener=own.sellers[0]), own.catalogue


def _show(reading: Reading, explain: bool, console: "Console") -> None:
    from rich import box
    from rich.table import Table

    from nlu.orders import edited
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
        "Bid": bid.type + (" (hedged)" if reading.hedged else "") + (" (unsure)" if reading.unsure else ""),
        "Goods": ", ".join(f"{good} {amount:f}" for good, amount in bid.quantity.items()),
        "Price": f"{bid.price.value:f} {bid.price.unit}" if bid.price else "",
        "No amount": ", ".join(bid.missing_amounts),
        "Unclear unit": ", ".join(f"{good} in {unit}" for good, unit in bid.unclear_units.items()),
        "Not on sale": ", ".join(bid.unknown_goods),
    }
    if reading.scene:
        order, _ = edited(reading.commands, reading.scene)
        goods = reading.scene.totals(order)
        lines["Order now"] = ", ".join(f"{good} {amount:f}" for good, amount in goods.items()) or "empty"
    if explain:
        lines["Read by"] = reading.account
        lines["Words"] = reading.plain_text
        lines["Sums"] = ", ".join(
            f"{price.money.value:f} {price.money.unit} {price.role}{' per unit' if price.per_unit else ''}"
            for price in reading.prices
        )
        lines["Commands"] = f"\n{'':<13}".join(
            f'{each}  "{reading.text[each.start : each.end]}"' for each in reading.commands
        )
        lines["Rules"] = ", ".join(reading.rules)
    for label, line in lines.items():
        if line:
            say(console, f"{label:<13}{line}", "bold" if label == "Bid" else "")

"""A seller's saved form, which the journal stores. Older versions are upgraded on reading."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pydantic import ConfigDict, TypeAdapter, with_config

from agent.seller.basket import Bake, Basket
from agent.seller.deals import Deals, Sale
from agent.seller.memory import Memory
from agent.seller.outbox import Outbox
from agent.seller.recipes import Recipe
from exchange import Negotiation

VERSION = 3


# A field that has been renamed is then an error, rather than state that is silently lost.
@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, slots=True)
class _State:
    memory: Memory
    outbox: Outbox


_STATE = TypeAdapter(_State)


def dump(memory: Memory, outbox: Outbox, deals: Deals) -> dict[str, Any]:
    state = _STATE.dump_python(_State(memory, outbox), mode="json")
    return {"version": VERSION, **state, "deals": deals.to_dict()}


def load(data: Mapping[str, Any], recipes: Mapping[str, Recipe]) -> tuple[Memory, Outbox, Deals]:
    """Raises ValueError for a form that this release does not know."""
    data = data if "version" in data else _upgraded(data, recipes)
    data = {**_without_hints(data), "version": VERSION} if data["version"] == 2 else data
    if data["version"] != VERSION:
        raise ValueError(
            f"the seller was saved in version {data['version']}; this release reads 1 to {VERSION}"
        )
    state = _STATE.validate_python({"memory": data["memory"], "outbox": data["outbox"]})
    return state.memory, state.outbox, Deals.from_dict(data["deals"])


def _without_hints(old: Any) -> Any:
    """Version 2 kept two hints for settling references, and each line's last wording. None is needed now."""
    if isinstance(old, list):
        return [_without_hints(each) for each in old]
    if not isinstance(old, Mapping):
        return old
    hints = {key for key in ("volunteered", "adding") if isinstance(old.get(key), bool)} | {"recent_wording"}
    return {key: _without_hints(value) for key, value in old.items() if key not in hints}


def _upgraded(old: Mapping[str, Any], recipes: Mapping[str, Recipe]) -> dict[str, Any]:
    memory, ledger = dict(old["memory"]), old["ledger"]
    memory["conversations"] = {
        buyer: _conversation(thread, recipes) for buyer, thread in memory.pop("threads").items()
    }
    replies = [dict(sent) for sent in old["outbox"]["recent"]]
    for sent in replies:
        sent["waiting"] = {"kind": "verdict", "asked_whose": True} if sent.pop("asks_whose", False) else None
    sales = [Sale.of(Negotiation.from_dict(each)).to_list() for each in ledger["sales"]]
    outbox = {**old["outbox"], "recent": replies}
    return {"version": 2, "memory": memory, "outbox": outbox, "deals": {**ledger, "sales": sales}}


def _conversation(thread: Mapping[str, Any], recipes: Mapping[str, Recipe]) -> dict[str, Any]:
    """Version 1 took a missing field to be empty."""
    counts = thread.get("bakes", {})
    bakes = tuple(Bake(name, count) for name, count in counts.items() if name in recipes)
    extras = {good: Decimal(amount) for good, amount in thread.get("table", {}).items()}
    for bake in bakes:
        for good, amount in recipes[bake.recipe].bundle(bake.count).items():
            extras[good] = extras.get(good, Decimal(0)) - amount
    unchanged = thread.keys() & {"pantry", "listed_prices", "offer_turn", "owed_budget_news"}
    return {
        "basket": Basket(bakes, {good: amount for good, amount in extras.items() if amount}),
        "waiting": _waiting(thread),
        "earlier": [{"extras": thread["set_aside"]}] if thread.get("set_aside") else [],
        "purpose": bakes,
        "idea": {"extras": thread.get("idea", {})},
        "bought": {"extras": thread.get("last_purchase", {})},
        "told": list(thread.get("suggested", ())),
        "cut_in": thread.get("barged_in", False),
        **{key: thread[key] for key in unchanged},
    }


def _waiting(thread: Mapping[str, Any]) -> dict[str, Any] | None:
    if goods := thread.get("asked_amounts"):
        price, enquiry = thread.get("waiting_price"), thread.get("only_enquired", False)
        return {"kind": "amounts", "goods": goods, "price": price, "enquiry": enquiry}
    if thread.get("asked_budget") or thread.get("in_doubt"):
        return {"kind": "purse" if thread.get("asked_budget") else "clarity"}
    if thread.get("last_said_offer"):
        queried, asked_whose = thread.get("queried_price"), thread.get("asked_whose", False)
        return {"kind": "verdict", "queried": queried, "asked_whose": asked_whose}
    return None

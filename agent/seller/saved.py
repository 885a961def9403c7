"""A seller's saved form, which the journal stores. Older versions are upgraded on reading."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from types import MappingProxyType
from typing import Any

from pydantic import ConfigDict, TypeAdapter, with_config

from agent.seller.basket import Bake, Basket
from agent.seller.deals import Deals, buyer_of, terms_of
from agent.seller.memory import Memory
from agent.seller.outbox import Outbox
from agent.seller.recipes import RECIPES
from exchange import Negotiation

VERSION = 3
# What version 1 took a missing field of a conversation to be.
_THREAD_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("waiting_price", "queried_price")),
    **dict.fromkeys(
        ("table", "bakes", "suggested", "idea", "set_aside", "last_purchase", "pantry", "listed_prices"),
        MappingProxyType({}),
    ),
    **dict.fromkeys(
        (
            "only_enquired",
            "in_doubt",
            "last_said_offer",
            "barged_in",
            "asked_whose",
            "asked_budget",
            "owed_budget_news",
        ),
        False,
    ),
    "asked_amounts": (),
    "offer_turn": -1,
}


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


def load(data: Mapping[str, Any]) -> tuple[Memory, Outbox, Deals]:
    """Raises ValueError for a form that this release does not know."""
    data = data if "version" in data else _upgraded(data)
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


def _upgraded(old: Mapping[str, Any]) -> dict[str, Any]:
    memory, ledger = dict(old["memory"]), old["ledger"]
    memory["conversations"] = {
        buyer: _conversation(thread) for buyer, thread in memory.pop("threads").items()
    }
    replies = [dict(sent) for sent in old["outbox"]["recent"]]
    for sent in replies:
        sent["waiting"] = {"kind": "verdict", "asked_whose": True} if sent.pop("asks_whose", False) else None
    sales = [
        [
            sale.negotiation_id,
            buyer_of(sale),
            sale.last_update_tick,
            str(terms_of(sale).price),
            terms_of(sale).bundle,
        ]
        for sale in map(Negotiation.from_dict, ledger["sales"])
    ]
    outbox = {**old["outbox"], "recent": replies}
    return {"version": 2, "memory": memory, "outbox": outbox, "deals": {**ledger, "sales": sales}}


def _conversation(saved: Mapping[str, Any]) -> dict[str, Any]:
    thread = _THREAD_DEFAULTS | dict(saved)
    waiting: dict[str, Any] | None = None
    if thread["asked_amounts"]:
        waiting = {"kind": "amounts", "goods": thread["asked_amounts"], "price": thread["waiting_price"]}
        waiting["enquiry"] = thread["only_enquired"]
    elif thread["asked_budget"] or thread["in_doubt"]:
        waiting = {"kind": "purse" if thread["asked_budget"] else "clarity"}
    elif thread["last_said_offer"]:
        waiting = {
            "kind": "verdict",
            "queried": thread["queried_price"],
            "asked_whose": thread["asked_whose"],
        }
    bakes = tuple(Bake(name, count) for name, count in thread["bakes"].items() if name in RECIPES)
    extras = {good: Decimal(amount) for good, amount in thread["table"].items()}
    for bake in bakes:
        for good, amount in RECIPES[bake.recipe].bundle(bake.count).items():
            extras[good] = extras.get(good, Decimal(0)) - amount
    return {
        "basket": Basket(bakes, {good: amount for good, amount in extras.items() if amount}),
        "waiting": waiting,
        "earlier": [{"extras": thread["set_aside"]}] if thread["set_aside"] else [],
        "purpose": bakes,
        "idea": {"extras": thread["idea"]},
        "bought": {"extras": thread["last_purchase"]},
        "told": list(thread["suggested"]),
        "cut_in": thread["barged_in"],
        **{key: thread[key] for key in ("pantry", "listed_prices", "offer_turn", "owed_budget_news")},
    }

"""Where keys resolve: the interface, and three kinds of holdings that implement it."""

from collections.abc import Iterator, Mapping, MutableMapping
from decimal import Decimal
from numbers import Integral
from typing import Any, Protocol, cast, runtime_checkable

from exchange.amounts import Amount, Amounts, as_amount, as_bundle, as_number
from exchange.saved import dump_amounts, load_amounts

_INFINITY = Decimal("Infinity")


@runtime_checkable
class Holdings(Protocol):
    """What a party owns. A host implements these two methods over its own components."""

    def quantity(self, key: str) -> Amount | float | None:
        """How much is held, or None if there is no such key."""

    def set_quantity(self, key: str, amount: Amount) -> None:
        """Store a new total. Raising fails the deal, and every old total is put back."""


@runtime_checkable
class OpenHoldings(Holdings, Protocol):
    """Holdings that can also receive a key that they have never held."""

    def discard(self, key: str) -> None:
        """Forget a new key again, because the transfer that brought it is being undone."""


class Inventory(Mapping[str, Amount]):
    """Exact amounts by key. It is read and set like a dict, and takes any key that it is given."""

    def __init__(self, amounts: Amounts | None = None) -> None:
        self._amounts = dict(as_bundle({} if amounts is None else amounts, "an inventory"))

    def quantity(self, key: str) -> Amount | None:
        return self._amounts.get(key)

    def set_quantity(self, key: str, amount: Amount | float) -> None:
        self._amounts[key] = as_amount(amount, key)

    __setitem__ = set_quantity

    def discard(self, key: str) -> None:
        self._amounts.pop(key, None)

    def __getitem__(self, key: str) -> Amount:
        return self._amounts[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._amounts)

    def __len__(self) -> int:
        return len(self._amounts)

    def __repr__(self) -> str:
        return f"Inventory({self._amounts!r})"


class Unlimited:
    """For a party whose stock or purse has no bound, or is not known: it can give and take anything."""

    def quantity(self, key: str) -> Decimal:
        return _INFINITY

    def set_quantity(self, key: str, amount: Amount) -> None:
        """Infinity stays as it is."""


class ComponentHoldings:
    """A host's own objects: `resource.wood` is the attribute or item `wood` of `components["resource"]`."""

    def __init__(self, components: Mapping[str, object]) -> None:
        self._components = components

    def quantity(self, key: str) -> Amount | None:
        value = self._read(key)
        if isinstance(value, bool) or not isinstance(value, Integral | float | Decimal):
            return None
        return as_number(value, key)

    def set_quantity(self, key: str, amount: Amount) -> None:
        # The host's own arithmetic would break on a Decimal in a field where it keeps plain numbers.
        current = self._read(key)
        value: Amount | float
        if isinstance(current, Decimal):
            value = Decimal(amount)
        elif isinstance(current, float) or amount != int(amount):
            value = float(amount)
        else:
            value = int(amount)
        name, _, attribute = key.partition(".")
        component = self._components[name]
        if isinstance(component, Mapping):
            cast(MutableMapping[str, object], component)[attribute] = value
        else:
            setattr(component, attribute, value)

    def _read(self, key: str) -> object:
        name, _, attribute = key.partition(".")
        component = self._components.get(name)
        if isinstance(component, Mapping):
            return component.get(attribute)
        return None if attribute.startswith("_") else getattr(component, attribute, None)


def dump_holdings(by_party: Mapping[str, Holdings]) -> dict[str, dict[str, Any]]:
    saved: dict[str, dict[str, Any]] = {}
    first_owner: dict[int, str] = {}
    for party_id, holdings in by_party.items():
        owner = first_owner.setdefault(id(holdings), party_id)
        if type(holdings) is not Inventory:
            saved[party_id] = {"kind": "unlimited" if type(holdings) is Unlimited else "host"}
        elif owner == party_id:
            saved[party_id] = {"kind": "inventory", "amounts": dump_amounts(holdings)}
        else:
            # Saving a common purse twice would double it.
            saved[party_id] = {"kind": "shared", "with": owner}
    return saved


def load_holdings(saved: Mapping[str, Any], supplied: Mapping[str, Holdings]) -> dict[str, Holdings]:
    loaded = dict(supplied)
    for party_id in sorted(saved.keys() - supplied.keys(), key=lambda each: saved[each]["kind"] == "shared"):
        entry = saved[party_id]
        match entry["kind"]:
            case "inventory":
                loaded[party_id] = Inventory(load_amounts(entry["amounts"]))
            case "unlimited":
                loaded[party_id] = Unlimited()
            case "shared":
                loaded[party_id] = loaded[entry["with"]]
            case _:
                raise ValueError(
                    f"{party_id!r} has the host's own holdings: pass holdings={{{party_id!r}: ...}}"
                )
    return {party_id: loaded[party_id] for party_id in saved}

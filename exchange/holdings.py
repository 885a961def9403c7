"""Where keys resolve: the interface, and three kinds of holdings that implement it."""

from collections.abc import Iterator, Mapping, MutableMapping
from decimal import Decimal
from numbers import Integral
from typing import Protocol, runtime_checkable

from exchange.amounts import Amount, Amounts, as_bundle, as_number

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
    """Exact amounts by key. It reads like a dict, and takes any key that it is given."""

    def __init__(self, amounts: Amounts | None = None) -> None:
        self._amounts = dict(as_bundle({} if amounts is None else amounts, "an inventory"))

    def quantity(self, key: str) -> Amount | None:
        return self._amounts.get(key)

    def set_quantity(self, key: str, amount: Amount | float) -> None:
        self._amounts.update(as_bundle({key: amount}, "an inventory"))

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
        if isinstance(component, MutableMapping):
            component[attribute] = value
        else:
            setattr(component, attribute, value)

    def _read(self, key: str) -> object:
        name, _, attribute = key.partition(".")
        component = self._components.get(name)
        if isinstance(component, Mapping):
            return component.get(attribute)
        return None if attribute.startswith("_") else getattr(component, attribute, None)

"""Finds the negotiations that are overdue without looking at those that are not."""

import heapq

# So that a nearly empty heap is not rebuilt at every move.
_SLACK = 32


class Deadlines:
    """The last tick at which each negotiation may still be acted on."""

    def __init__(self) -> None:
        self._deadline: dict[str, int] = {}
        # A moved or cleared deadline stays in the heap until it surfaces or the heap is rebuilt.
        self._heap: list[tuple[int, str]] = []

    def set(self, negotiation_id: str, deadline: int | None) -> None:
        if deadline is None:
            self._deadline.pop(negotiation_id, None)
        elif self._deadline.get(negotiation_id) != deadline:
            self._deadline[negotiation_id] = deadline
            heapq.heappush(self._heap, (deadline, negotiation_id))
        if len(self._heap) > 2 * len(self._deadline) + _SLACK:
            self._heap = [(tick, key) for key, tick in self._deadline.items()]
            heapq.heapify(self._heap)

    def is_overdue(self, negotiation_id: str, tick: int) -> bool:
        return tick > self._deadline.get(negotiation_id, tick)

    def pop_overdue(self, tick: int) -> list[str]:
        overdue = []
        while self._heap and self._heap[0][0] < tick:
            deadline, negotiation_id = heapq.heappop(self._heap)
            if self._deadline.get(negotiation_id) == deadline:
                del self._deadline[negotiation_id]
                overdue.append(negotiation_id)
        return overdue

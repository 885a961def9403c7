"""The most valuable choice of whole numbers of things under limits, solved exactly by HiGHS."""

from collections.abc import Hashable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

_OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "threads": 1,
    "mip_rel_gap": 0.0,
    # On problems this small, these cost more than the search that they would shorten.
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_pscost_minreliable": 0,
}


class Choice(NamedTuple):
    """What each one taken is worth, and how much it uses of each limit. A negative use makes room."""

    value: float
    uses: tuple[tuple[Hashable, int], ...]


# A simulated buyer weighs the same few pantries again and again.
@lru_cache(maxsize=512)
def best_counts(choices: tuple[Choice, ...], limits: tuple[tuple[Hashable, int], ...]) -> tuple[int, ...]:
    """How many to take of each choice. A limit that is not listed is 0."""
    if not choices:
        return ()
    import highspy  # An agent that only competes never scores a pantry.

    room = {name: 0 for choice in choices for name, _ in choice.uses} | dict(limits)
    rows = {name: row for row, name in enumerate(room)}
    problem = highspy.HighsLp()
    problem.num_col_, problem.num_row_ = len(choices), len(rows)
    problem.sense_ = highspy.ObjSense.kMaximize
    problem.col_cost_ = [choice.value for choice in choices]
    problem.integrality_ = [highspy.HighsVarType.kInteger] * len(choices)
    problem.col_lower_, problem.col_upper_ = [0] * len(choices), [highspy.kHighsInf] * len(choices)
    problem.row_lower_, problem.row_upper_ = [-highspy.kHighsInf] * len(rows), list(room.values())
    problem.a_matrix_.start_ = list(accumulate((len(choice.uses) for choice in choices), initial=0))
    problem.a_matrix_.index_ = [rows[name] for choice in choices for name, _ in choice.uses]
    problem.a_matrix_.value_ = [amount for choice in choices for _, amount in choice.uses]
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, setting in _OPTIONS.items():
        solver.setOptionValue(option, setting)
    solver.passModel(problem)
    solver.run()
    if (status := solver.getModelStatus()) != highspy.HighsModelStatus.kOptimal:
        raise ArithmeticError(f"HiGHS found no optimum: {solver.modelStatusToString(status)}")
    return tuple(round(count) for count in solver.getSolution().col_value)

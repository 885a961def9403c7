"""How a reader did on turns, as JSON or in a terminal."""

from dataclasses import dataclass
from typing import Any

from rich.console import Console

from training.evaluation import Score
from training.evaluation_report import score_table, summary
from training.network.scoring import Followed, scores
from training.terminal import say


def _miss(followed: Followed) -> dict[str, Any]:
    turn, reading = followed.turn, followed.reading
    return {
        "place": turn.place,
        "text": turn.text,
        "wrong": followed.faults,
        "commands": [str(command) for command in reading.commands],
        "read_by": reading.read_by,
        "confidence": round(reading.confidence, 4),
    }


@dataclass(frozen=True, slots=True)
class TurnReport:
    followed: list[Followed]

    @property
    def misses(self) -> list[Followed]:
        return [each for each in self.followed if each.faults]

    @property
    def score(self) -> Score:
        return Score(sum(not each.faults for each in self.followed), len(self.followed))

    def to_json(self) -> dict[str, Any]:
        measures = {name: score.to_json() for name, score in scores(self.followed).items()}
        return self.score.to_json() | {"measures": measures, "misses": list(map(_miss, self.misses))}

    def show(self, console: Console) -> None:
        """The misses come first, so that the scores are what stays on the screen."""
        for miss in self.misses:
            say(console, f"{miss.turn.place}: wrong {' and '.join(miss.faults)}", "bold")
            say(console, f"  said  {miss.turn.text}")
            say(console, f"  read  {'; '.join(map(str, miss.reading.commands)) or 'nothing'}")
            say(console, f"  by    {miss.reading.account}")
        self.show_scores(console)

    def show_scores(self, console: Console) -> None:
        console.print(score_table("How often", scores(self.followed), ("Times", "Turns", "Share")))
        say(console, summary("Turns with nothing wrong", self.score), "bold")

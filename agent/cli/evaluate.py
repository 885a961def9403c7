import json
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from agent.cli.common import (
    JsonOption,
    ModelOption,
    NamedParts,
    ShopOption,
    StrategyOption,
    VoiceOption,
    as_share,
    fail,
    tell,
)


def evaluate(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Files of cases, dialogues or turns. See docs/testing.md.",
        ),
    ],
    model: ModelOption = None,
    as_json: JsonOption = False,
    fail_under: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Exit with status 1 below this accuracy, given as 0.9 or as 90."),
    ] = None,
    strategy: StrategyOption = None,
    shop: ShopOption = None,
    voice: VoiceOption = None,
) -> None:
    """Score the reader on messages or turns, or the seller on dialogues, whose right answers are known."""
    from rich.console import Console

    from agent.rehearsal.scoring import rehearse
    from agent.seller.protocol import Stock
    from agent.seller.seller import Seller
    from agent.seller.shopkeeper import Shopkeeper
    from training.cases import read_cases
    from training.dialogues import read_dialogues
    from training.evaluation import evaluate_cases
    from training.evaluation_report import show_evaluation
    from training.network.report import TurnReport
    from training.network.scoring import follow
    from training.network.turns import holds_turns, read_turns

    if fail_under is not None and not 0 <= fail_under <= 100:
        fail(f"--fail-under should be a share (0.9) or a percentage (90), not {fail_under:g}")
    parts = NamedParts(shop=shop, voice=voice, model=model, strategy=strategy)
    turns = {path: read_turns(path) for path in files if holds_turns(path)}
    files = [path for path in files if path not in turns]
    dialogues = {path: found for path in files if (found := read_dialogues(path))}
    cases = {path: read_cases(path) for path in files if path not in dialogues}
    make_strategy, own_shop = parts.strategy or Shopkeeper, parts.shop
    reader, script = parts.reader, parts.voice

    def make_seller(name: str, stock: Stock, **options: Any) -> Seller:
        return Seller(name, stock, strategy=make_strategy(), voice=script, **options)

    report, accuracies, shows = dict[str, Any](), [], []
    if cases:
        evaluation = evaluate_cases(reader, cases)
        report = evaluation.to_json()
        accuracies.append(evaluation.score.accuracy)
        shows.append(partial(show_evaluation, evaluation))
    if turns:
        followed = TurnReport(follow(reader, chain(*turns.values())))
        report["turns"] = followed.to_json()
        accuracies.append(followed.score.accuracy)
        shows.append(partial(followed.show))
    if dialogues:
        rehearsal = rehearse(reader, dialogues, make_seller, shop=own_shop)
        report["dialogues"] = rehearsal.to_json()
        accuracies.append(rehearsal.score.accuracy)
        shows.append(partial(rehearsal.show))
    if as_json:
        typer.echo(json.dumps(report, indent=2))
    else:
        for show in shows:
            show(Console())
    if min(accuracies) < (least := as_share(fail_under or 0)):
        tell(f"Accuracy {min(accuracies):.1%} is under {least:.1%}.")
        raise typer.Exit(1)

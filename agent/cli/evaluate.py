import json
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from agent.cli.common import (
    JsonOption,
    ModelOption,
    ShopOption,
    StrategyOption,
    VoiceOption,
    fail,
    load_reader,
    load_shop,
    load_voice,
    or_folders,
)


def evaluate(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Case files (docs/reading.md), dialogues (docs/dialogues.md) or turns (docs/network.md).",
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
    from agent.seller.seller import Seller
    from agent.seller.shopkeeper import Shopkeeper
    from agent.seller.strategy import StrategyError, load_strategy
    from nlu.errors import SourceError
    from training.cases import read_cases
    from training.dialogues import read_dialogues
    from training.errors import TrainingError
    from training.evaluation import evaluate_cases
    from training.evaluation_report import show_evaluation
    from training.network.report import TurnReport
    from training.network.scoring import follow
    from training.network.turns import holds_turns, read_turns

    if fail_under is not None and not 0 <= fail_under <= 100:
        fail(f"--fail-under should be a share (0.9) or a percentage (90), not {fail_under:g}")
    shop, voice, model, strategy = or_folders(shop=shop, voice=voice, model=model, strategy=strategy)
    try:
        turns = {path: read_turns(path) for path in files if holds_turns(path)}
        files = [path for path in files if path not in turns]
        dialogues = {path: found for path in files if (found := read_dialogues(path))}
        cases = {path: read_cases(path) for path in files if path not in dialogues}
        make_strategy = load_strategy(strategy) if strategy else Shopkeeper
    except (SourceError, StrategyError) as error:
        fail(error)
    own_shop = load_shop(shop)
    reader, report, accuracies, shows = load_reader(model), dict[str, Any](), [], []
    script = load_voice(voice, own_shop, reader)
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
        try:
            rehearsal = rehearse(
                reader,
                dialogues,
                lambda name, stock, **more: Seller(
                    name, stock, strategy=make_strategy(), voice=script, **more
                ),
                shop=own_shop,
            )
        except (SourceError, TrainingError) as error:
            fail(error)
        report["dialogues"] = rehearsal.to_json()
        accuracies.append(rehearsal.score.accuracy)
        shows.append(partial(rehearsal.show))
    if as_json:
        typer.echo(json.dumps(report, indent=2))
    for show in () if as_json else shows:
        show(Console())
    least = (fail_under or 0) / (100 if fail_under and fail_under > 1 else 1)
    if min(accuracies) < least:
        typer.echo(f"Accuracy {min(accuracies):.1%} is under {least:.1%}.", err=True)
        raise typer.Exit(1)

"""`humaine-agent train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from agent.cli.common import ShopOption, fail, load_shop, tell


def train(
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where the model goes, in place of an older one. Default: agent.toml's."
        ),
    ] = None,
    sources: Annotated[
        list[Path] | None,
        typer.Option(
            "--from",
            metavar="PATH",
            help="A folder or file of examples, patterns, cases, or a Watson skill or CSV. May be repeated.",
        ),
    ] = None,
    extend: Annotated[
        bool | None,
        typer.Option(
            "--extend/--replace",
            help="Add to the shipped sources, or use yours alone. Default: extend, except for a copy made "
            "by `init` or a Watson skill that is not about negotiating.",
            show_default=False,
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FOLDER",
            help="An ONNX sentence encoder to use in place of the network's. It is copied into the model.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same sources and seed give the same model.")] = 0,
    onto: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Only put case files' corrections into this model, or a copy."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print progress and a summary as JSON Lines.")
    ] = False,
    shop: ShopOption = None,
) -> None:
    """Build a model from this folder's sources, the shipped ones, others of yours, or a Watson skill."""
    from contextlib import nullcontext

    from rich.console import Console

    from agent.bakery import BAKERY
    from agent.custom import folder
    from agent.custom import sources as own_sources
    from training.build import correct_model, train_model
    from training.report import print_json_progress, print_report, report_json, show_progress

    if onto and (not sources or extend is not None or encoder):
        fail("--onto needs case files after --from, and takes no --extend, --replace or --encoder")
    named = folder.named_parts()
    if named is not None:
        sources, shop, out = _or_folders(named, sources, shop, out)
    if out is None:
        fail(f'say where the model goes, with --out DIR or as model = "DIR" in {folder.FILE}')
    own_shop = load_shop(shop)
    is_folders = bool(named and "model" in named and named["model"].resolve() == out.resolve())
    # Taken first, so that a file which is saved during training counts as newer.
    trained_from = own_sources.checksums(sources or []) if is_folders and not onto else None
    with nullcontext(print_json_progress) if as_json else show_progress(Console(stderr=True)) as progress:
        if onto:
            report = correct_model(onto, sources or [], out, progress)
        else:
            report = train_model(
                sources or [],
                out,
                extend=extend,
                encoder=encoder,
                seed=seed,
                progress=progress,
                catalogue=None if own_shop == BAKERY else own_shop.catalogue,
            )
    if trained_from is not None:
        own_sources.record(out, trained_from)
    if as_json:
        typer.echo(report_json(report, out))
        return
    print_report(report, Console())
    use = "Commands in this folder use it from their next start."
    typer.echo(
        f"\nWrote {out}. " + (use if is_folders else f'Use it with: humaine-agent serve --model "{out}"')
    )


def _or_folders(
    named: dict[str, Any], sources: list[Path] | None, shop: Path | None, out: Path | None
) -> tuple[list[Path], Path | None, Path | None]:
    from agent.custom.folder import announcement
    from agent.custom.sources import passed_over, source_paths
    from nlu.files.text import printable

    used = {
        part: named[part] for part, flag in (("shop", shop), ("model", out)) if not flag and part in named
    }
    paths = sources or source_paths()
    if not sources:
        used["sources"] = " ".join(map(str, paths)) or "shipped"
    if used:
        tell(announcement(used))
    if not sources and (others := passed_over()):
        tell(printable(f"Passing over {', '.join(others)}. To train on such a file, move it into examples/"))
    return paths, used.get("shop", shop), used.get("model", out)

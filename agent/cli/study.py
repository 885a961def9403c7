"""`humaine-agent study`."""

import os
import re
import secrets
import zlib
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.common import (
    AllowFromOption,
    ModelOption,
    NamedParts,
    PoliteOption,
    ShopOption,
    StrategyOption,
    VoiceOption,
    fail,
)

KEY_FILE = "study.key"


def study(
    name: Annotated[str, typer.Argument(help="Marks the study's rounds. The same name carries it on.")],
    seeds: Annotated[
        str | None,
        typer.Option(
            metavar="RANGE",
            help="A round for each, such as 1-3 or 7,20. It fixes costs and values. Default: one, at random.",
        ),
    ] = None,
    rival: Annotated[
        str, typer.Option(metavar="NAME", help="The rival: steady, sample, fixed, undercutter or ours.")
    ] = "steady",
    duration: Annotated[int, typer.Option(help="Seconds in each round.")] = 300,
    shuffle: Annotated[
        bool, typer.Option("--shuffle", help="Give each participant the seeds in an order of their own.")
    ] = False,
    strategy: StrategyOption = None,
    polite: PoliteOption = False,
    model: ModelOption = None,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 14020,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines take part.")] = "localhost",
    allow_from: AllowFromOption = None,
    journal: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Default: the study's own file in your state folder.")
    ] = None,
    shop: ShopOption = None,
    voice: VoiceOption = None,
    readmit: Annotated[
        str | None, typer.Option(metavar="ID", help="Only print a code that lets this participant back in.")
    ] = None,
) -> None:
    """Serve the same practice rounds to many participants, and keep their results."""
    import shlex

    from agent.journal.practice import BlockingJournal, enrolments
    from agent.journal.store import default_path
    from agent.market.practice.entry import Design
    from agent.market.practice.round import Settings as RoundSettings
    from agent.market.practice.study import Study, check_design
    from agent.network import listen
    from agent.server.launch import run
    from agent.server.settings import Settings, parse_networks
    from agent.simulation.changes import parse_seeds

    path = journal or default_path(f"study-{name}")
    if readmit is not None:
        _readmit(path, name, readmit)
        return
    parts = NamedParts(shop=shop, voice=voice, model=model, strategy=strategy)
    model = parts.model
    if model is not None and not model.is_dir():
        fail(f"there is no model folder {model}. `humaine-agent train --out {model}` makes one")
    own_shop, script = parts.shop, parts.voice
    chosen = tuple(parse_seeds(seeds)) if seeds is not None else (RoundSettings().seed,)
    folder = str(model.resolve()) if model else None
    marks = _mark(parts.shop_file, own_shop), _mark(parts.voice_name, script)
    design = Design(name, chosen, duration, rival, shuffle, parts.strategy_name, polite, folder, *marks)
    check_design(design)
    factory, networks = parts.strategy, parse_networks(allow_from or [])
    sockets = listen(host, port)
    with closing(BlockingJournal(path)) as kept:
        if problem := kept.check():
            fail(f"cannot write the journal {path}: {problem}")
    earlier = enrolments(path, name)
    if first := next(iter(earlier.values()), None):
        design = replace(design, key=first.design.key, seeds=chosen if seeds else first.design.seeds)
    else:
        design = replace(design, key=_key_in(path.parent))
    settings = Settings(
        host=host,
        model=model,
        strategy=factory,
        polite=polite,
        journal=path,
        allow_from=networks,
        open_practice=True,
        study=Study(design, earlier),
        shop=own_shop,
        voice=script,
    )
    export = ["humaine-agent", "rounds", "--study", name, *(["--journal", str(path)] if journal else [])]
    typer.echo(f"Study {name}: seeds {','.join(map(str, design.seeds))}; {duration} s; rival {rival}.")
    typer.echo(f"Rounds so far: {len(earlier)}, in {path}")
    typer.echo(f"To collect them, at any time: {shlex.join([*export, '--csv', name])}")
    run(settings, sockets)


def _readmit(path: Path, name: str, participant: str) -> None:
    from agent.journal.practice import enrolments
    from agent.market.practice.study import Study

    earlier = enrolments(path, name)
    first = next(iter(earlier.values()), None)
    if not (code := first and Study(first.design, earlier).return_code(participant)):
        fail(f"nobody has played the study {name} as {participant} in {path}")
    typer.echo(f"Return code: {code}")
    typer.echo("It goes with the id on the study's first screen, and works once.")


def _key_in(folder: Path) -> str:
    """One for all the studies in a folder, so that conditions with the same seeds have the same rounds."""
    path = folder / KEY_FILE
    try:
        with suppress(FileExistsError), open(path, "xb", opener=partial(os.open, mode=0o600)) as file:
            file.write(secrets.token_hex(16).encode())
        key = path.read_bytes().strip()
    except OSError as error:
        fail(f"cannot keep the studies' key in {path}: {error.strerror}")
    if not re.fullmatch(b"[0-9a-f]{32}", key):
        fail(f"{path} is damaged. Restore it, or delete it to draw other rounds for new studies")
    return key.decode()


def _mark(file: Path | str | None, contents: object) -> str | None:
    """It changes when the file is edited, so that a study cannot change midway unnoticed."""
    text = re.sub(r"^VoiceLines", "Script", repr(contents))  # as it stands in stored studies' checksums
    return f"{Path(file).name} (checksum {zlib.crc32(text.encode()):08x})" if file else None

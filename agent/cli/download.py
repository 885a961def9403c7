"""`humaine-agent download`."""

from pathlib import Path
from typing import Annotated

import typer

from nlu.network.download import FOLDER_VARIABLE
from nlu.network.shipped import encoder_of, shipped_network


def download(
    to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A folder to carry to a machine that is never online."),
    ] = None,
) -> None:
    """Fetch the pretrained encoder now, rather than at first use."""
    encoder = encoder_of(shipped_network.folder)
    folder = encoder.download(to or encoder.folder)
    typer.echo(f"{encoder.name} is in {folder}, with the right checksums.")
    if folder != encoder.folder:
        typer.echo(f"To use that folder, set {FOLDER_VARIABLE} to its path.")

"""Builds the wheel, installs it outside the checkout, and runs its main commands.

It does so twice: with the newest dependencies, and with the lowest that pyproject.toml allows.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parents[1]
MESSAGE = "Celia I want to buy 5 eggs for $2"
BID = {"type": "BuyOffer", "price": {"value": 2, "unit": "USD"}, "quantity": {"egg": 5}}
OPEN_WORDING = ["parse", "--json", "--explain", "--after", "4 egg $3", "hmm, let us make that half a dozen"]
# Between them these need all of the package data and every dependency.
COMMANDS = (
    "--help",
    "serve --help",
    "init mine",
    "train --from intents.csv --out my-model",
    "parse hello --model my-model",
    "evaluate cases.jsonl",
    "compare --html report.html",
    "arena --rounds 2 --buyer noisy --rival fixed",
    "simulate",
    "rounds --journal journal.sqlite3",
)


def build(folder: Path) -> Path:
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, stdout=subprocess.DEVNULL
    )
    (wheel,) = folder.glob("*.whl")
    return wheel


def install_newest(wheel: Path, programs: Path) -> None:
    subprocess.run([programs / "pip", "install", "--quiet", "--no-compile", wheel], check=True)


def install_lowest(wheel: Path, programs: Path) -> None:
    """The lowest versions that have a wheel for this Python. word2number has none for any."""
    # uv lowers only what it is asked for by name, so it is given our dependencies rather than the wheel.
    uv = [sys.executable, "-m", "uv", "--quiet", "pip"]
    binaries = ["--only-binary", ":all:", "--no-binary", "word2number"]
    install = [*uv, "install", "--python", str(programs.parent), "--resolution", "lowest-direct", *binaries]
    subprocess.run([*install, "-r", ROOT / "pyproject.toml", "--extra", "plot"], check=True)
    # spaCy may bring typer-slim, which writes a newer Typer over ours.
    subprocess.run([*install, "--reinstall-package", "typer", "-r", ROOT / "pyproject.toml"], check=True)
    subprocess.run([*install, "--no-deps", wheel], check=True)


def check_server(command: Path, folder: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--port", str(port), "--journal", "journal.sqlite3"]
    server = subprocess.Popen([command, "serve", *flags], cwd=folder)
    try:
        with httpx.Client(base_url=f"http://localhost:{port}", timeout=120, trust_env=False) as client:
            for _ in range(300):
                try:
                    client.get("/health")
                    break
                except httpx.ConnectError:
                    time.sleep(0.1)
            bid = client.post("/extractBid", json={"text": MESSAGE}).json()
            assert bid == BID, bid
            said = {"input": {"text": MESSAGE}, "context": {"global": {"session_id": "mine"}}}
            reply = client.post("/v2/assistants/any/message", json=said).json()
            assert (reply["output"]["intents"][0]["intent"], reply["user_id"]) == ("Offer", "mine"), reply
            assert "/extractBid" in client.get("/openapi.json").json()["paths"]
            assert "<html" in client.get("/").raise_for_status().text
    finally:
        server.terminate()
        server.wait()


def check_network(command: Path, folder: Path) -> None:
    """The wheel holds the network, and these versions can fetch its encoder and run it."""
    os.environ["HUMAINE_ENCODER"] = str(folder / "encoder")
    subprocess.run([command, "download"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    reading = json.loads(subprocess.check_output([command, *OPEN_WORDING], cwd=folder))
    assert reading["read_by"] == "the network", reading


def check(command: Path, folder: Path, *more: str) -> None:
    check_network(command, folder)
    check_server(command, folder)
    assert (
        json.loads(subprocess.check_output([command, "parse", "--json", MESSAGE], cwd=folder))["bid"] == BID
    )
    (folder / "cases.jsonl").write_text(json.dumps({"text": "I accept", "types": ["AcceptOffer"]}))
    (folder / "intents.csv").write_text("hello,greet\ngood day,greet\nbye,leave\nsee you,leave\n")
    for line in (*COMMANDS, *more):
        subprocess.run([command, *line.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command would compile spaCy again
    with tempfile.TemporaryDirectory() as name:
        wheel = build(Path(name))
        for versions, install, more in (
            ("newest", install_newest, []),
            ("lowest", install_lowest, ["simulate --plot plot.png"]),
        ):
            folder = Path(name) / versions
            venv.create(folder / "env", with_pip=install is install_newest)
            programs = folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")
            install(wheel, programs)
            check(programs / "humaine-agent", folder, *more)
            print(f"The installed wheel works with the {versions} dependencies.")


if __name__ == "__main__":
    main()

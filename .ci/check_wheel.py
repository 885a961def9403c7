"""Builds the wheel, installs it outside the checkout, and has the installed agent read a bid."""

import json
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


def install(folder: Path) -> Path:
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, stdout=subprocess.DEVNULL
    )
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    (wheel,) = folder.glob("*.whl")
    subprocess.run([programs / "pip", "install", "--quiet", "--no-compile", wheel], check=True)
    return programs / "humaine-agent"


def check_server(command: Path, folder: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen([command, "serve", "--port", str(port), "--journal", "off"], cwd=folder)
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
            assert "<html" in client.get("/").raise_for_status().text
    finally:
        server.terminate()
        server.wait()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = install(folder)
        check_server(command, folder)
        assert json.loads(subprocess.check_output([command, "parse", "--json", MESSAGE], cwd=folder))
        # Each of these needs its own package data.
        for arguments in (["simulate"], ["compare"], ["init", "mine"], ["arena", "--rounds", "2"]):
            subprocess.run([command, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    print("The installed wheel works.")


if __name__ == "__main__":
    main()

"""The bare Quart application that the server's throughput is measured against."""

from typing import Any

from quart import Quart, request

app = Quart(__name__)


@app.post("/extractBid")
async def echo() -> Any:
    return await request.get_json()

"""Requests are made in process, with the caller's address set in the ASGI scope."""

import pytest

from agent.server.settings import parse_networks
from tests.agent.server.stand_in import utility

HERE, THERE, ELSEWHERE = "127.0.0.1", "192.0.2.7", "198.51.100.7"


async def status(app, route, caller=HERE, method="GET", **headers):
    async with app.test_app() as running:
        response = await running.test_client().open(
            route,
            method=method,
            json=utility(),
            headers={name.replace("_", "-"): value for name, value in headers.items()},
            scope_base={"client": (caller, 50000)},
        )
    return response.status_code


@pytest.mark.parametrize(
    ("caller", "expected"), [(THERE, 200), (f"::ffff:{THERE}", 200), (ELSEWHERE, 403), (HERE, 403)]
)
@pytest.mark.parametrize(
    ("route", "method"),
    [("/reportUtility", "GET"), ("/identity/token", "POST"), ("/v2/assistants/a/sessions/s", "DELETE")],
)
async def test_allow_from_limits_callers(make_app, caller, expected, route, method):
    app = make_app(allow_from=parse_networks(["192.0.2.0/24"]))
    assert await status(app, route, caller, method, X_Forwarded_For=THERE) == expected


@pytest.mark.parametrize(
    ("route", "method", "headers", "expected"),
    [
        ("/setUtility", "POST", {"Origin": "https://page.example"}, 403),
        ("/setUtility", "POST", {"Origin": "null"}, 403),
        ("/setUtility", "POST", {"Origin": "http://page.example", "Host": "page.example"}, 403),
        ("/setUtility", "POST", {"Host": "agent.cluster.example:14007"}, 200),
        ("/reportUtility", "GET", {"Host": "page.example:14007"}, 403),
        ("/reportUtility", "GET", {"Host": "127.0.0.1.page.example"}, 403),
        ("/reportUtility", "GET", {"Sec_Fetch_Site": "same-site"}, 403),
        ("/reportUtility", "GET", {"Host": "[::1]:14007", "Sec_Fetch_Site": "none"}, 200),
        ("/identity/token", "POST", {"Origin": "https://page.example"}, 403),
        ("/v2/assistants/a/message", "POST", {"Sec_Fetch_Site": "cross-site"}, 403),
        ("/v2/assistants/a/sessions/s", "DELETE", {"Origin": "https://page.example"}, 403),
        ("/v2/assistants/a/sessions/s", "DELETE", {"Host": "agent.cluster.example:14007"}, 200),
        ("/", "GET", {"Host": "page.example"}, 403),
        ("/", "GET", {"Origin": "http://localhost:3000"}, 403),
        ("/", "GET", {"Origin": "http://localhost"}, 200),
        ("/", "GET", {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Mode": "navigate"}, 200),
    ],
)
async def test_a_web_page_cannot_drive_the_agent(make_app, route, method, headers, expected):
    assert await status(make_app(), route, method=method, **headers) == expected


@pytest.mark.parametrize(
    ("settings", "caller", "expected"),
    [
        ({}, HERE, 200),
        ({}, THERE, 403),
        ({"open_practice": True}, THERE, 200),
        ({"practice": False}, HERE, 404),
    ],
)
async def test_the_practice_page_answers_this_machine_unless_opened_or_off(
    make_app, settings, caller, expected
):
    assert await status(make_app(**settings), "/", caller) == expected

"""The practice page in real Chromium, against the real `serve` command."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

CAKE = "2 eggs, 2 cups of flour, 1 cup of milk and 1 cup of sugar"
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        give_up(f"no browser on PATH: install one of {', '.join(BROWSERS)}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return tmp_path_factory.mktemp("practice") / "examples.jsonl"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def address(browser, examples):
    port = free_port()
    command = [sys.executable, "-c", "from agent.cli import main; main()", "serve", "--journal", "off"]
    server = subprocess.Popen([*command, "--port", str(port), "--examples", examples], cwd=examples.parent)
    address = f"http://127.0.0.1:{port}/"
    try:
        for _ in range(300):
            try:
                httpx.get(address, trust_env=False)
                break
            except httpx.TransportError:
                assert server.poll() is None, "the server did not start"
                time.sleep(0.1)
        yield address
    finally:
        server.terminate()
        server.wait(10)


@pytest.fixture
def page(browser, address):
    """A started round. Afterwards, the page must have had no script error and asked no other host."""
    page = browser.new_page()
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("console", lambda entry: "Content Security Policy" in entry.text and trouble.append(entry.text))
    page.on("request", lambda request: request.url.startswith(address) or trouble.append(request.url))
    page.goto(address)
    page.get_by_label("Fixed markup").check()
    page.get_by_label("Seed").fill("7")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Your message")).to_be_visible()
    yield page
    page.close()
    assert trouble == []


def say(page, text):
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name).click()


def dollars(locator):
    return float(locator.inner_text().removeprefix("$"))


def test_a_whole_round_with_a_purchase(page):
    say(page, f"Watson, how much for {CAKE}?")
    price = dollars(page.locator(".offer[data-party=Watson] .price"))
    press(page, "Accept Watson's offer")
    expect(page.get_by_role("dialog")).to_contain_text(f"${price:.2f}")
    expect(page.locator("#budget")).to_have_text("$50.00")
    press(page, "Confirm purchase")
    expect(page.locator("#budget")).to_have_text(f"${50 - price:.2f}")
    expect(page.get_by_role("log")).to_contain_text(f"You bought {CAKE} from Watson")
    expect(page.locator("[data-good=flour] strong")).to_have_text("2")
    expect(page.locator("[data-recipe=cake]")).to_contain_text("1 ready")
    expect(page.locator("#costs")).to_be_empty()

    press(page, "End round")
    expect(page.locator("#baked")).to_contain_text("1 cake")
    cost = sum(
        amount * dollars(page.get_by_role("row", name=good).locator("td").first)
        for good, amount in {"eggs": 2, "flour": 2, "milk": 1, "sugar": 1}.items()
    )
    assert dollars(page.locator(".score[data-party=Watson] .price")) == pytest.approx(price - cost)
    assert 15 <= dollars(page.locator(".score[data-party=Human] .price")) <= 30
    expect(page.locator("#chart .dot.sale")).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download transcript").click()
    lines = [json.loads(line) for line in download.value.path().read_text("utf-8").splitlines()]
    assert [line["bid"]["price"]["value"] for line in lines if line["sale"]] == [price]


def test_a_deal_over_budget_is_refused(page):
    say(page, "Celia, how much for 80 cups of flour?")
    expect(page.locator(".offer[data-party=Celia]")).to_contain_text("Over budget")
    press(page, "Accept Celia's offer")
    expect(page.get_by_role("log")).to_contain_text("more than you have left")
    expect(page.locator("#budget")).to_have_text("$50.00")
    expect(page.locator("[data-good=flour] strong")).to_have_text("0")


def test_a_reload_keeps_the_round_and_its_open_deal(page):
    say(page, "Celia, I'll give you $9 for 2 eggs")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.reload()
    expect(page.get_by_role("dialog")).to_contain_text("$9.00")
    page.keyboard.press("Escape")
    expect(page.get_by_role("log")).to_contain_text("you declined Celia's deal")
    expect(page.locator(".message.buyer")).to_have_count(1)
    expect(page.locator("#budget")).to_have_text("$50.00")


def test_a_message_opens_and_can_be_corrected(page, examples):
    say(page, "Watson, 3 eggs for $1")
    page.locator(".message.seller summary").first.click()
    expect(page.locator(".message.seller .inspector")).to_contain_text("Reason")
    message = page.locator(".message.buyer")
    message.locator("summary").press("Enter")
    expect(message.locator("mark")).to_have_text(["Watsonseller", "3number", "eggsgood", "$1money"])
    expect(message.locator(".intents")).to_contain_text(re.compile(r"Offer\d+%"))
    message.get_by_role("button", name="Correct it").click()
    page.get_by_role("spinbutton", name="Total price").fill("")
    press(page, "Save example")
    expect(page.get_by_role("dialog")).to_contain_text("An offer needs a price")
    page.get_by_role("spinbutton", name="Total price").fill("3")
    press(page, "Save example")
    expect(page.get_by_role("dialog")).to_contain_text("humaine-agent train --from")
    case = json.loads(examples.read_text("utf-8"))
    assert (case["text"], case["quantity"], case["price"]) == ("Watson, 3 eggs for $1", {"egg": 3}, 3)


def test_markup_stays_text(page):
    text = "Watson, <img src=x onerror=\"document.title='hit'\"> <b>2 eggs</b> &amp; <script>x()</script>"
    say(page, text)
    expect(page.locator(".message.buyer .text")).to_have_text(text)
    expect(page.locator(".message.seller").first).to_be_visible()
    page.locator(".message.buyer summary").click()
    press(page, "Correct it")
    expect(page.locator("#correct-text")).to_have_text(text)
    expect(page.locator("body :is(img, b, script)")).to_have_count(0)
    assert page.title() != "hit"


def test_a_phone_shows_all_the_goods_of_a_usual_offer(page):
    page.set_viewport_size({"width": 340, "height": 700})
    say(page, f"Watson, how much for {CAKE}?")
    goods = page.locator(".offer[data-party=Watson] .goods")
    expect(goods).to_contain_text("sugar")
    assert goods.evaluate("text => text.scrollHeight - text.clientHeight") == 0


def test_it_fits_a_phone_in_the_dark(page):
    def background():
        return page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")

    def overflow():
        return page.locator("html").evaluate("root => root.scrollWidth - root.clientWidth")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.set_viewport_size({"width": 340, "height": 700})
    page.get_by_role("group", name="Example phrases").get_by_role("button").first.click()
    page.keyboard.press("Enter")
    expect(page.locator(".offer button")).to_have_count(2)
    page.locator(".message.buyer summary").click()
    assert overflow() == 0
    press(page, "End round")
    expect(page.locator("#chart svg")).to_be_visible()
    assert overflow() == 0


def test_a_round_that_is_gone_leads_back_to_the_start(page, address):
    page.goto(f"{address}#forgotten")
    expect(page.get_by_role("alert").first).to_contain_text("That round is gone")
    expect(page.get_by_role("button", name="Start round")).to_be_visible()

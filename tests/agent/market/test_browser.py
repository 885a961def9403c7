"""The practice page in real Chromium, against the real `serve` command."""

import json
import math
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.agent.market.shopfront import command

CAKE = "2 eggs, 2 cups of flour, 1 cup of milk and 1 cup of sugar"
EVERYTHING = (
    "6 eggs, 8 cups of flour, 7 cups of milk, 2 cups of sugar, 9 ounces of chocolate, "
    "3 teaspoons of vanilla and 2 packets of blueberries"
)
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
expect.set_options(timeout=20_000)
pytestmark = pytest.mark.slow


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


def launched(folder, port, *arguments):
    program = ["-c", "from agent.cli import main; main()", *arguments, "--port", str(port)]
    return running(folder, program, f"http://127.0.0.1:{port}/")


@contextmanager
def running(folder, program, address):
    """It is killed at the end, with no chance to tidy up."""
    server = subprocess.Popen([sys.executable, *program], cwd=folder)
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
        server.kill()
        server.wait(10)


@pytest.fixture(scope="module")
def address(browser, examples):
    with launched(
        examples.parent, free_port(), "serve", "--journal", "off", "--examples", examples
    ) as address:
        yield address


@pytest.fixture
def welcome(browser, address):
    """The start screen. Afterwards, the page must have had no script error and asked no other host."""
    page = browser.new_page()
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("console", lambda entry: "Content Security Policy" in entry.text and trouble.append(entry.text))
    page.on("request", lambda request: request.url.startswith(address) or trouble.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert trouble == []


@pytest.fixture
def page(welcome):
    return start(welcome, "Fixed markup")


def start(page, rival=None):
    if rival:
        page.get_by_label(rival).check()
    page.get_by_label("Seed").fill("7")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Your message")).to_be_visible()
    return page


def say(page, text):
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name).click()


def ask(page, text):
    """Say something, and wait until the sellers have finished answering."""
    count = page.locator(".message.buyer").count()
    say(page, text)
    expect(page.locator(".message.buyer")).to_have_count(count + 1)
    expect(page.locator("#typing")).to_be_hidden()


def end_round(page):
    press(page, "End round")
    press(page, "End and see scores")
    expect(page.get_by_role("heading", name="Round over")).to_be_visible()


def card(page, seller):
    return page.locator(f".offer[data-party={seller}]")


def last_from(page, seller):
    return page.locator(f".message[data-party={seller}] .text").last


def sideways(page):
    return page.locator("html").evaluate("root => root.scrollWidth - root.clientWidth")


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

    end_round(page)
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
    with page.expect_download() as download:
        page.locator("#results").get_by_role("link", name="Save as test").click()
    turns = json.loads(download.value.path().read_text("utf-8"))["turns"]
    assert sum(turn.get("bid") == ["Accept"] and "refused" not in turn for turn in turns) == 1


def test_a_deal_over_budget_is_refused(page):
    say(page, "Celia, how much for 80 cups of flour?")
    expect(page.locator(".offer[data-party=Celia]")).to_contain_text("Over budget")
    expect(card(page, "Celia").get_by_role("button")).to_have_count(0)
    say(page, "Celia, I accept")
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


@pytest.fixture
def own_page(browser, tmp_path):
    """With a server of its own, because a correction changes how later rounds are read."""
    flags = ("--journal", "off", "--examples", tmp_path / "examples.jsonl")
    with launched(tmp_path, free_port(), "serve", *flags) as address, browser.new_page() as page:
        page.goto(address)
        yield start(page)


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
    press(page, "Save correction")
    expect(page.get_by_role("dialog")).to_contain_text("An offer needs a price")
    page.get_by_role("spinbutton", name="Total price").fill("3")
    press(page, "Save correction")
    expect(page.get_by_role("dialog")).to_contain_text("humaine-agent train --from")
    case = json.loads(examples.read_text("utf-8"))
    assert (case["text"], case["quantity"], case["price"]) == ("Watson, 3 eggs for $1", {"egg": 3}, 3)
    press(page, "Remove")
    expect(page.get_by_role("dialog")).to_contain_text("Removed")


def test_a_correction_is_shown_again_applied_and_listed(own_page):
    page = own_page
    ask(page, "Watson, 3 mugs of milk")
    message, dialog = page.locator(".message.buyer"), page.get_by_role("dialog")
    message.locator("summary").click()
    expect(message).to_contain_text(re.compile("mug of milk.*Watson made of it"))
    press(page, "Correct it")
    dialog.get_by_label("It is").select_option("Information")
    expect(dialog.get_by_label("milk")).to_be_hidden()
    dialog.get_by_label("It is").select_option("BuyRequest")
    dialog.get_by_label("milk").fill("4.5")
    press(page, "Save correction")
    press(page, "Done")
    press(page, "Correct it")
    expect(dialog.get_by_label("milk")).to_have_value("4.5")
    press(page, "Cancel")
    say(page, "Watson, 4 mugs of milk")
    expect(page.locator("#offers")).to_contain_text("6 cups of milk")
    page.goto(page.url.partition("#")[0])
    press(page, "Your corrections")
    expect(dialog).to_contain_text('"mug" of milk is 1.5 cup')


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


def test_the_dark_theme_follows_the_system(page):
    def background():
        return page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light


def test_no_screen_scrolls_sideways_at_320_pixels(welcome):
    page = welcome
    page.set_viewport_size({"width": 320, "height": 568})
    assert sideways(page) == 0
    page.get_by_label("Length").select_option("1800")
    start(page)
    assert sideways(page) == 0
    page.get_by_role("group", name="Example phrases").get_by_role("button").first.click()
    page.keyboard.press("Enter")
    expect(page.locator(".offer button")).to_have_count(2)
    page.locator(".message.buyer summary").click()
    assert sideways(page) == 0
    say(page, "Watson, I'll give you $49 for 12 eggs, 12 cups of flour, 6 cups of milk and 6 cups of sugar")
    press(page, "Confirm purchase")
    expect(page.locator("#score")).to_have_text(re.compile(r"\$\d{3}\."))
    assert sideways(page) == 0
    end_round(page)
    assert sideways(page) == 0


@pytest.mark.parametrize(("width", "height"), [(320, 568), (390, 664), (320, 340), (667, 375)])
def test_a_long_offer_leaves_the_message_box_and_accept_on_a_phones_screen(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    say(page, f"How much for {EVERYTHING}?")
    expect(page.locator(".offer button")).to_have_count(2)
    page.evaluate("scrollTo(0, 0)")
    assert sideways(page) == 0
    expect(page.get_by_label("Your message")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Accept Celia's offer")).to_be_in_viewport(ratio=0.99)


def test_the_default_rival_converses(welcome):
    page = start(welcome)
    ask(page, "I'd like to bake a cake. What would the ingredients cost me?")
    expect(card(page, "Celia")).to_contain_text(CAKE)
    opening = dollars(card(page, "Celia").locator(".price"))
    ask(page, "Celia, how about $6?")
    assert 6 < dollars(card(page, "Celia").locator(".price")) < opening
    expect(page.locator(".message.refused")).to_have_count(0)


def test_a_refused_line_is_a_quiet_note_that_says_what_to_try(welcome):
    page = start(welcome, "faults included")
    say(page, "Celia, how much for 4 eggs?")
    expect(card(page, "Celia")).to_contain_text("4 eggs")
    say(page, "Celia, how about $1?")
    note = page.locator(".message.refused .text")
    expect(note).to_contain_text("Try naming them")
    expect(note).to_have_css("color", page.locator(".footnote").evaluate("p => getComputedStyle(p).color"))
    expect(card(page, "Celia")).to_contain_text("4 eggs")


def test_a_card_goes_when_its_offer_is_turned_down(welcome):
    page = start(welcome, "Sample agent")
    say(page, "Celia, how much for 4 eggs?")
    expect(card(page, "Celia")).to_contain_text("4 eggs")
    say(page, "Celia, too expensive")
    expect(card(page, "Celia")).to_contain_text("No offer on the table")


def test_a_card_goes_when_its_goods_are_bought_next_door(welcome):
    page = start(welcome, "Undercutter")
    ask(page, "How much for 4 eggs?")
    expect(page.locator(".offer button")).to_have_count(2)
    press(page, "Accept Watson's offer")
    press(page, "Confirm purchase")
    expect(page.locator(".offer button")).to_have_count(0)


def bid_to_both(page, text):
    """The second line comes as from another tab, since the first seller's dialog covers this one."""
    say(page, f"Watson, {text}")
    expect(page.get_by_role("dialog")).to_be_visible()
    second = """async (text) => {
        const { call, roundUrl } = await import(new URL("api.js", document.querySelector("script[src]").src));
        await call(`${roundUrl(location.hash.slice(1))}/messages`, { text });
    }"""
    page.evaluate(second, f"Celia, {text}")
    expect(page.get_by_role("dialog")).to_contain_text("Both accepted: choose one")


def test_when_both_accept_the_buyer_chooses_one(page):
    bid_to_both(page, "I'll give you $9 for 2 eggs")
    press(page, "Decline both")
    expect(page.locator(".message.refused", has_text="you declined")).to_have_count(2)
    expect(page.locator("#typing")).to_be_hidden()
    bid_to_both(page, "I'll give you $8 for 3 cups of milk")
    page.get_by_role("button", name="Buy from Celia").dblclick()
    expect(page.locator(".message.refused", has_text="you declined Watson's")).to_have_count(2)
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("#budget")).to_have_text("$42.00")


def test_the_fixed_rival_sells_only_what_was_meant(page):
    say(page, "Celia, how much for 2 eggs?")
    expect(card(page, "Celia")).to_contain_text("2 eggs")
    say(page, "Watson, how much for 2 cups of milk?")
    expect(card(page, "Watson")).to_contain_text("milk")
    say(page, "Celia, I'll give you 9 euros")
    expect(last_from(page, "Celia")).to_contain_text("only USD")
    say(page, "Celia, I'll give you $9 for 2.5 eggs")
    expect(last_from(page, "Celia")).to_contain_text("whole eggs")
    ask(page, "Celia, how about $48?")
    expect(last_from(page, "Celia")).to_contain_text("I can offer you 2 eggs")
    say(page, "Celia, I accept")
    expect(page.get_by_role("dialog")).to_contain_text("2 eggs")


def test_a_fraction_of_a_cent_is_shown_as_it_is_charged(page):
    say(page, "Celia, I'll give you $2.555 for 2 eggs")
    expect(page.get_by_role("dialog").locator(".price")).to_have_text("$2.55")
    press(page, "Confirm purchase")
    expect(page.locator("#budget")).to_have_text("$47.45")


def test_a_deal_left_open_when_time_runs_out_is_noted(welcome, address):
    page = welcome
    created = page.request.post(f"{address}practice/rounds", data={"duration": 10, "rival": "fixed"})
    page.goto(f"{address}#{created.json()['id']}")
    say(page, "Celia, I'll give you $9 for 2 eggs")
    expect(page.get_by_role("dialog")).to_be_visible()
    expect(page.get_by_role("log")).to_contain_text("No sale: time ran out")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_ending_a_round_asks_first(page):
    press(page, "End round")
    expect(page.get_by_role("dialog")).to_contain_text("You still have $50.00")
    page.keyboard.press("Enter")
    say(page, "Celia, how much for 2 eggs?")
    expect(card(page, "Celia")).to_contain_text("2 eggs")


def test_back_leads_to_a_way_into_the_running_round(welcome):
    welcome.set_viewport_size({"width": 320, "height": 568})
    page = start(welcome, "Fixed markup")
    say(page, "Celia, how much for 2 eggs?")
    page.go_back()
    way_back = page.get_by_role("link", name="Return to the round")
    expect(way_back).to_be_in_viewport()
    way_back.click()
    expect(card(page, "Celia")).to_contain_text("2 eggs")
    end_round(page)
    press(page, "New round")
    page.wait_for_function("() => sessionStorage.rounds === '[]'")
    expect(way_back).to_have_count(0)


def test_the_rows_of_the_best_bake_add_up_to_the_score(page):
    say(page, f"Celia, I'll give you $50 for {EVERYTHING}")
    press(page, "Confirm purchase")
    end_round(page)
    rows = [dollars(row) for row in page.locator("#baked strong").all()]
    assert len(rows) > 2
    assert sum(rows) == pytest.approx(dollars(page.locator(".score[data-party=Human] .price")))


def test_the_keyboard_reaches_accept_and_any_message_in_a_few_presses(page):
    for count, goods in enumerate(["2 eggs", "3 eggs"], 1):
        say(page, f"Watson, how much for {goods}?")
        expect(page.locator(".message.seller")).to_have_count(count)
    expect(card(page, "Watson")).to_contain_text("3 eggs")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Accept Watson's offer")).to_be_focused()
    messages = page.locator(".message summary")
    page.locator("#theme").focus()
    page.keyboard.press("Tab")
    expect(messages.last).to_be_focused()
    page.keyboard.press("ArrowUp")
    expect(messages.nth(2)).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#examples button").first).to_be_focused()


def test_no_dot_on_the_chart_hides_another(page):
    say(page, "Celia, how much for 2 eggs?")
    price = dollars(card(page, "Celia").locator(".price"))
    say(page, f"Celia, I'll give you ${price} for 2 eggs")
    press(page, "Decline")
    expect(page.get_by_role("dialog")).to_be_hidden()
    ask(page, "How much for 80 cups of flour?")
    ask(page, "How much for 1 egg?")
    end_round(page)
    dots = page.locator("#chart .dot").evaluate_all(
        "dots => dots.map(dot => [dot.dataset.party, dot.cx.baseVal.value, dot.cy.baseVal.value])"
    )
    assert len(dots) >= 6
    for (one, *here), (other, *there) in combinations(dots, 2):
        assert one == other or math.dist(here, there) >= 9


def test_a_round_that_is_gone_leads_back_to_the_start(page, address):
    page.goto(f"{address}#forgotten")
    expect(page.get_by_role("alert").first).to_contain_text("That round is gone")
    expect(page.get_by_role("button", name="Start round")).to_be_visible()


def test_a_study_leads_each_participant_through_and_outlives_being_killed(browser, tmp_path):
    def join(page, participant):
        page.get_by_label("Participant id").fill(participant)
        press(page, "Start round 1 of 2")

    study = (tmp_path, free_port(), "study", "pilot", "--seeds", "7,8", "--journal", "pilot.sqlite3")
    with browser.new_context() as first, browser.new_context() as second:
        ann, bob, trouble = first.new_page(), second.new_page(), []
        ann.on("pageerror", trouble.append)
        with launched(*study) as address:
            ann.goto(address)
            join(ann, "ann")
            expect(ann.locator("#start")).to_be_hidden()
            ask(ann, f"Watson, how much for {CAKE}?")
            expect(ann.locator("#log details")).to_have_count(0)
            expect(ann.get_by_role("link")).to_have_count(0)
            expect(card(ann, "Watson")).not_to_contain_text("this agent")

            bob.goto(ann.url)
            expect(bob.locator("#notice")).to_contain_text("not one of your rounds")
            join(bob, "Ann")
            expect(bob.locator("#notice")).to_contain_text("already in use")
            bob.get_by_label("Participant id").fill("bob")
            expect(bob.locator("#notice")).to_be_empty()
        press(bob, "Start round 1 of 2")
        expect(bob.locator("#notice")).to_contain_text("not answering")
        expect(ann.locator("#notice")).to_contain_text("not answering")
        with launched(*study):
            expect(ann.locator("#notice")).to_be_empty()
            expect(bob.locator("#notice")).to_be_empty()
            press(ann, "Accept Watson's offer")
            ann.locator("#confirm button.primary").click()
            expect(ann.get_by_role("log")).to_contain_text("You bought")
            ann.goto(address)
            stale = first.new_page()
            stale.goto(address)
            expect(stale.locator("#join-start")).to_have_text("Return to round 1 of 2")
            press(ann, "Return to round 1 of 2")
            end_round(ann)
            press(stale, "Return to round 1 of 2")
            expect(stale.locator("#baked")).to_contain_text("1 cake")
            expect(stale.locator("h1")).to_have_text("Round 1 of 2")
            expect(ann.locator("#baked")).to_contain_text("1 cake")
            expect(ann.locator(".score")).to_have_count(1)
            press(ann, "Continue")
            press(ann, "Start round 2 of 2")
            ann.get_by_label("Your message").fill("never sent")
            end_round(ann)
            press(ann, "Continue")
            press(ann, "Next participant")
            expect(ann.get_by_label("Participant id")).to_be_empty()
            join(ann, "cat")
            expect(ann.locator("h1")).to_have_text("Round 1 of 2")
            expect(ann.get_by_label("Your message")).to_be_empty()

            readmitted = command(
                "study", "pilot", "--journal", tmp_path / "pilot.sqlite3", "--readmit", "cat"
            )
            bob.get_by_label("Participant id").fill("cat")
            bob.get_by_label("Return code").fill(readmitted.stdout.split()[2])
            press(bob, "Carry on")
            press(bob, "Return to round 1 of 2")
            ask(bob, "Watson, 4 eggs")
            expect(ann.locator("#notice")).to_contain_text("not one of your rounds")
    assert trouble == []


def test_a_notice_goes_with_its_cause(page):
    say(page, "x" * 501)
    expect(page.locator("#notice")).to_contain_text("at most 500")
    page.get_by_label("Your message").fill("shorter")
    expect(page.locator("#notice")).to_be_empty()
    say(page, "x" * 501)
    expect(page.locator("#notice")).to_contain_text("at most 500")
    page.go_back()
    expect(page.locator("#welcome")).to_be_visible()
    expect(page.locator("#notice")).to_be_empty()


def test_the_page_plays_under_a_root_path(browser, tmp_path):
    port = free_port()
    hypercorn = [
        "-m",
        "hypercorn",
        "agent:create_app()",
        "-b",
        f"127.0.0.1:{port}",
        "-w0",
        "--root-path=/shop",
    ]
    with (
        running(tmp_path, hypercorn, f"http://127.0.0.1:{port}/shop/") as address,
        browser.new_page() as page,
    ):
        failed = []
        page.on("response", lambda response: response.ok or failed.append(response.url))
        page.goto(address)
        ask(start(page), "Watson, 4 eggs")
        expect(card(page, "Watson")).to_contain_text("4 eggs")
    assert failed == []


def test_the_page_follows_the_shop(browser, tmp_path):
    shop, examples = Path(__file__).with_name("tea.toml"), ("--examples", tmp_path / "examples.jsonl")
    with launched(
        tmp_path, free_port(), "serve", "--journal", "off", "--shop", shop, "--voice", "butler", *examples
    ) as url:
        page, errors = browser.new_page(), []
        page.on("pageerror", errors.append)
        page.goto(url)
        expect(page.locator("#welcome")).to_contain_text("2,000.00 SEK")
        seen = page.inner_text("body")
        say(start(page, "Fixed markup"), "Astrid, enough for a tea ceremony")
        press(page, "Accept Astrid's offer")
        press(page, "Confirm purchase")
        expect(page.locator('[data-recipe="ceremony"]')).to_contain_text("1 ready")
        seen += page.locator("body").aria_snapshot()
        expect(page.locator("#favicon")).to_have_attribute("href", re.compile("parcel"))
        page.locator(".message.buyer summary").first.click()
        press(page, "Correct it")
        page.get_by_label("It is").select_option("Information")
        press(page, "Save correction")
        press(page, "Done")
        press(page, "Correct it")
        expect(page.get_by_label("Currency")).to_have_value("SEK")
        press(page, "Cancel")
        press(page, "End round")
        press(page, "End and see scores")
        expect(page.locator("#baked")).to_contain_text("1 tea ceremony")
        seen += page.inner_text("body")
        page.close()
    assert (errors, re.findall(r"\$|Watson|Celia|egg|bak[ei]|ollar|itchen|antry|undefined", seen)) == ([], [])

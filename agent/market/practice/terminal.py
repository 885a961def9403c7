"""A practice round in the terminal."""

import sys
import time
from collections.abc import Callable
from decimal import Decimal

from rich.console import Console
from rich.table import Table
from rich.text import Text

from agent.market.game import to_cents
from agent.market.practice import views
from agent.market.practice.errors import PracticeError
from agent.market.practice.examples import openings
from agent.market.practice.notes import note_on
from agent.market.practice.round import PracticeRound, acceptance, terms_of
from agent.market.referee import Confirmation, Line
from agent.seller.phrasing import in_general, number
from nlu.files.text import printable

SEAT_COLOURS = ("cyan", "magenta")
ENTITY_COLOURS = {"good": "green", "sys-number": "blue", "sys-currency": "yellow", "avatarName": "magenta"}
HELP = """Start with a seller's name to address them, or ask both:
  {}
  {}
/offers  the standing offers          /accept NAME  take one
/pantry  your goods and the recipes   /why          how the last turn was read
/end     finish the round             /help         this text"""


class Terminal:
    """Sellers speak only when spoken to, so the prompt can simply wait until they have answered."""

    def __init__(
        self, practice: PracticeRound, console: Console, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self._practice = practice
        self._referee = practice.referee
        self._shop = shop = practice.shop
        self._colours = dict(zip(shop.sellers, SEAT_COLOURS, strict=True))
        self._help = HELP.format(*openings(shop))
        self._console = console
        self._sleep = sleep
        self._lines_shown = 0

    def play(self) -> None:
        settings, (ours, rival) = self._practice.settings, self._shop.sellers
        self._print(
            f"You have {self._money(self._shop.market_budget)} and {settings.duration} seconds. "
            f"Your score is {views.goal(self._shop)}.",
            "bold",
        )
        self._print(f"{ours} is our seller and {rival} plays {settings.rival}. Seed {settings.seed}.\n")
        self._show_recipes()
        self._print(f"\n{self._help}\n", "dim")
        try:
            while not self._referee.ended:
                try:
                    self._take_turn()
                except PracticeError as error:
                    self._print(str(error), "yellow")
        except (EOFError, KeyboardInterrupt):
            self._print("")
        self._practice.end()
        self._listen()
        self._show_results()

    def _take_turn(self) -> None:
        if deals := self._practice.confirmations:
            self._choose(deals)
        else:
            minutes, seconds = divmod(round(self._practice.seconds_left), 60)
            text = self._ask(f"[{minutes}:{seconds:02} {self._money(self._referee.ledger.budget)}] You: ")
            if text.startswith("/"):
                self._command(*text.lower().split())
            elif text:
                self._practice.say(text)
        self._listen()

    def _choose(self, deals: list[Confirmation]) -> None:
        if len(deals) == 1:
            question = f"Buy {terms_of(deals[0].bid, self._shop)} from {deals[0].seller}?"
            choices = {"y": deals[0]}
        else:
            self._print("Both accepted: choose one.")
            for each in deals:
                self._print(f"  {each.seller}: {terms_of(each.bid, self._shop)}")
            question, choices = "Buy from whom?", {each.seller.lower(): each for each in deals}
        answer = self._ask(f"{question} [{'/'.join(choices)}/n] ").lower()
        if chosen := choices.get("y" if answer == "yes" else answer):
            self._practice.confirm(chosen.number, agreed=True)
        elif answer in ("n", "no"):
            self._practice.confirm(deals[0].number, agreed=False)
        else:
            raise PracticeError(f"Please answer {', '.join(choices)} or n.")

    def _ask(self, prompt: str) -> str:
        try:
            text = input(prompt).strip()
        except UnicodeDecodeError as error:
            raise PracticeError(f"That was not {error.encoding} text.") from None
        if not sys.stdin.isatty():  # nothing has echoed it
            self._print(printable(text, " "))
        return text

    def _command(self, command: str, name: str = "", *_: str) -> None:
        plain = {
            "/offers": self._show_offers,
            "/pantry": self._show_pantry,
            "/why": self._show_readings,
            "/help": lambda: self._print(self._help),
            "/end": self._practice.end,
            "/quit": self._practice.end,
        }
        if command in plain:
            plain[command]()
        elif command == "/accept":
            self._accept({each.lower(): each for each in self._shop.sellers}.get(name, name))
        else:
            raise PracticeError("There is no such command: try /help.")

    def _accept(self, name: str) -> None:
        offers = self._practice.offers
        name = name or (next(iter(offers)) if len(offers) == 1 else "")
        if name not in offers:
            raise PracticeError(f"Offers to accept: {', '.join(offers) or 'none yet'}.")
        text = acceptance(name, offers[name], self._shop)
        self._print(f"You: {text}")
        self._practice.say(text)

    def _listen(self) -> None:
        while True:
            self._practice.catch_up()
            for line in self._referee.lines[self._lines_shown :]:
                self._show_line(line)
            self._lines_shown = len(self._referee.lines)
            if self._referee.quiet or self._practice.confirmations:
                return
            self._sleep(0.02)

    def _show_line(self, line: Line) -> None:
        speaker = line.message.speaker
        if note := note_on(line, self._referee.duration, self._shop):
            self._print(f"  {note}", "dim")
        elif speaker in self._shop.sellers:
            self._console.print(
                Text.assemble((f"{speaker}: ", f"bold {self._colours[speaker]}"), line.message.text)
            )
            if line.bid and line.is_sale:
                self._print(f"  Bought {terms_of(line.bid, self._shop)}.", "green")

    def _show_offers(self) -> None:
        offers = self._practice.offers
        for name in self._shop.sellers:
            self._print(f"  {name}: {terms_of(offers[name], self._shop) if name in offers else 'no offer'}")

    def _show_pantry(self) -> None:
        self._print(f"Pantry: {self._shop.describe(self._referee.ledger.pantry) or 'empty'}")
        self._show_recipes()
        self._print(f"Score so far: {self._money(self._practice.bake.value)}")

    def _show_recipes(self) -> None:
        for recipe in views.state(self._practice, self._lines_shown)["recipes"]:
            needs = f": {recipe['ingredients']}" if recipe["made"] else ""
            self._print(f"{recipe['title']}, worth {self._money(recipe['worth'])}{needs}")
            for flavouring in recipe["flavourings"]:
                self._print(
                    f"  {flavouring['text']}: +{'–'.join(map(self._money, flavouring['bonus']))}", "dim"
                )
            if self._referee.ledger.sales and recipe["made"]:
                self._print(f"  Enough for {recipe['count']}. One more needs {recipe['missing']}.")

    def _show_readings(self) -> None:
        lines = self._referee.lines
        turns = [line.number for line in lines if line.message.role == "buyer"]
        if not turns:
            raise PracticeError("Nothing has been said yet.")
        for line in lines[turns[-1] :]:
            view, bid = views.line_view(line, self._shop), line.reading.bid
            pieces = [(each["text"], ENTITY_COLOURS.get(each.get("entity"), "")) for each in view["pieces"]]
            self._console.print(Text.assemble((f"{line.message.speaker}: ", "bold"), *pieces))
            read = [
                bid.type.value,
                view["readGoods"],
                f"{number(bid.price.value)} {bid.price.unit}" if bid.price else "",
            ]
            intents = ", ".join(f"{each.name} {each.confidence:.0%}" for each in line.reading.intents)
            self._print(f"  Read as: {'; '.join(filter(None, read))}\n  Intents: {intents}", "dim")
            if line.reason:
                self._print(f"  Reason: {line.reason}", "dim")
            if line.refusal:
                self._print(f"  Refused: {line.refusal}", "dim")

    def _show_results(self) -> None:
        results = views.results(self._practice)
        self._print(f"\nRound over. Your score: {self._money(self._practice.bake.value)}", "bold")
        for item in results["baked"]:
            self._print(f"  {item['text']}: {self._money(item['value'])}")
        if results["leftovers"]:
            self._print(f"  Left over: {results['leftovers']}", "dim")
        table = Table("", box=None)
        for seller in results["sellers"]:
            table.add_column(
                seller["name"], justify="right", header_style=f"bold {self._colours[seller['name']]}"
            )
        table.add_row("Profit", *(self._money(each["profit"]) for each in results["sellers"]), style="bold")
        table.add_row("Sales", *(self._money(each["revenue"]) for each in results["sellers"]))
        for good, unit in self._shop.units.items():
            costs = (self._money(each["costs"][good]) for each in results["sellers"])
            table.add_row(f"Cost of {in_general(good, unit)}", *costs, style="dim")
        self._console.print("", table)

    def _money(self, value: float | Decimal) -> str:
        return self._shop.money(to_cents(value))

    def _print(self, text: str, style: str = "") -> None:
        self._console.print(Text(text, style))

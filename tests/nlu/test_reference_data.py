"""Scores on other people's data, which stands beside the checkout."""

import json
from decimal import Decimal

from training.cases import read_cases
from training.evaluation import evaluate_cases

# In a shop, "three hundred and two dozens" is a price and an amount. In "1 $ 10 dollars bill", a sign after
# a number is that number's unless it touches the next.
DELIBERATE = {("NumberModel.json", 25), ("CurrencyModel.json", 125)}


def test_recognizers_text_by_value(reader, shared):
    folder = shared / "recognizers"
    different = set()
    for name, groups in json.loads((folder / "scope.json").read_bytes()).items():
        cases = json.loads((folder / name).read_bytes())
        kind = "sys-number" if name.startswith("Number") else "sys-currency"
        for index in (index for group in groups.values() for index in group):
            results = [result["Resolution"] for result in cases[index]["Results"]]
            hundredths = [result.get("unit") in ("Cent", "Pence", "Penny") for result in results]
            expected = [
                Decimal(r["value"]) / (100 if h else 1) for r, h in zip(results, hundredths, strict=True)
            ]
            found = [e.numeric_value for e in reader.read(cases[index]["Input"]).entities if e.entity == kind]
            if [round(value, 9) for value in found] != [round(value, 9) for value in expected]:
                different.add((name, index))
    assert different == DELIBERATE


def test_real_haggling(reader, shared):
    path = shared / "cases" / "craigslist-dev.jsonl"
    evaluation = evaluate_cases(reader, {path: read_cases(path)})
    assert evaluation.score.accuracy >= 0.88
    assert evaluation.false_acceptances <= 0.01 * evaluation.score.total

import json

import pytest
from typer.testing import CliRunner

from agent.cli import build_app
from nlu.errors import SourceError
from training.cases import read_cases
from training.evaluation import Score, evaluate_cases

OFFER = {
    "text": "3 eggs for $2",
    "types": ["BuyOffer"],
    "quantity": {"egg": 3},
    "price": 2,
    "tags": ["money"],
}
FALSE_ACCEPTANCE = {"text": "deal", "types": ["Other"], "quantity": {}, "price": None, "tags": "acts"}


@pytest.fixture
def write(tmp_path):
    def write_cases(*cases, encoding="utf-8"):
        path = tmp_path / "cases.jsonl"
        path.write_bytes("".join(json.dumps(case) + "\r\n\r\n" for case in cases).encode(encoding))
        return path

    return write_cases


@pytest.fixture
def run(reader, monkeypatch):
    monkeypatch.setattr("nlu.reader.Reader.load", lambda model: reader)
    return lambda *arguments: CliRunner().invoke(build_app(["evaluate", "parse"]), list(map(str, arguments)))


@pytest.mark.parametrize(
    ("change", "faults"),
    [
        ({}, []),
        ({"types": ["BuyRequest"]}, ["type"]),
        ({"quantity": {"egg": 4}}, ["goods"]),
        ({"quantity": {"egg": 3, "milk": 1}}, ["goods"]),
        ({"quantity": None}, []),
        ({"price": None}, ["price"]),
        ({"price": 2.01}, ["price"]),
        ({"currency": "EUR"}, ["price"]),
        ({"text": "a third of a cup of milk for $2", "quantity": {"milk": 0.33}}, []),
        ({"text": "2 figs for $2", "quantity": {"fig": 2}, "catalogue": {"fig": "each"}}, []),
        ({"text": "3 eggs", "types": ["Other"], "price": None}, ["type"]),
        ({"text": "3 eggs", "types": ["Other"], "price": None, "quantity": None}, []),
    ],
)
def test_a_case_is_right_only_when_type_goods_and_price_are(reader, write, change, faults):
    path = write(OFFER | change)
    assert evaluate_cases(reader, {path: read_cases(path)}).outcomes[0].faults == faults


def test_wilsons_interval():
    assert Score(90, 100).interval == pytest.approx((0.8256, 0.9448), abs=1e-4)
    assert Score(10, 10).interval == pytest.approx((0.7225, 1), abs=1e-4)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(write, encoding):
    assert [case.line for case in read_cases(write(OFFER, OFFER, encoding=encoding))] == [1, 3]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"types": ["Offer"]}, "line 3: types: 'Offer' is not one of BuyOffer"),
        ({"text": None}, "line 3: text: Field required"),
        ({"price": "cheap"}, "line 3: price"),
        ({"text": "a" * 3000}, "at most 2048"),
    ],
)
def test_a_mistake_names_its_line(write, change, message):
    with pytest.raises(SourceError, match=message):
        read_cases(write(OFFER, OFFER | change))


def test_the_json_report(run, write):
    report = json.loads(run("evaluate", write(OFFER, FALSE_ACCEPTANCE | {"text": "deal"}), "--json").stdout)
    assert (report["right"], report["cases"], report["false_acceptances"]) == (1, 2, 1)
    assert {tag: score["accuracy"] for tag, score in report["by_tag"].items()} == {"money": 1, "acts": 0}
    assert report["confusion"] == {"BuyOffer": {"BuyOffer": 1}, "Other": {"AcceptOffer": 1}}
    assert [(miss["line"], miss["read"]) for miss in report["misses"]] == [(3, {"type": "AcceptOffer"})]


def test_the_table_report_shows_each_miss_as_text(run, write):
    output = run("evaluate", write(OFFER, FALSE_ACCEPTANCE)).stdout
    for expected in (
        "line 3: FALSE ACCEPTANCE",
        "1 of 2, 50.0%",
        "False acceptances: 1",
        "money",
    ):
        assert expected in output
    assert "hello [bold]" in run("evaluate", write(OFFER | {"text": "hello [bold]"})).stdout


@pytest.mark.parametrize(("least", "status"), [(0.5, 0), (50, 0), (0.51, 1), (92, 1), (101, 2), ("nan", 2)])
def test_fail_under(run, write, least, status):
    assert run("evaluate", write(OFFER, FALSE_ACCEPTANCE), "--fail-under", least).exit_code == status


def test_a_missing_file_is_named(run, tmp_path):
    result = run("evaluate", tmp_path / "none.jsonl")
    assert (result.exit_code, "none.jsonl: no such file" in result.output) == (2, True)


def test_parse_shows_entities_and_the_bid(run):
    output = run(
        "parse", "[red]2 kilos of rice for €3", "--good", "rice=gram", "--role", "seller", "--explain"
    ).stdout
    for expected in ("kilos of rice", "SellOffer", "rice 2000", "3 EUR proposed"):
        assert expected in output


def test_parse_prints_the_wire_shapes(run):
    shape = json.loads(run("parse", "5 eggs", "--json").stdout)
    assert shape["bid"] == {"type": "BuyRequest", "quantity": {"egg": 5}}
    assert [entity["entity"] for entity in shape["entities"]] == ["sys-number", "good"]


def test_parse_refuses_a_long_text(run):
    result = run("parse", "a" * 3000)
    assert (result.exit_code, "the limit is 2,048" in result.output) == (2, True)

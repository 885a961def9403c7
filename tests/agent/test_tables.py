import csv
from decimal import Decimal

import pytest

from agent.tables import TableError, open_table


def write_table(path, columns, rows):
    with open_table(path, columns) as add:
        add(rows)


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2 eggs", "@Watson hi", "  =A1", "\t1", "\r1", "＝1"])
def test_text_that_would_be_a_formula_is_marked_as_text(tmp_path, text):
    write_table(tmp_path / "t.csv", [text], [{text: text}])
    assert read(tmp_path / "t.csv") == [[f"'{text}"]] * 2


def test_other_values_are_written_plainly(tmp_path):
    values = ['é, "a"\nb=c', -2, -0.5, Decimal("-1E+3"), True, None, "\ud800"]
    path = tmp_path / "new" / "t.csv"
    write_table(path, "abcdefgh", [dict(zip("abcdefg", values, strict=True))])
    assert read(path)[1] == ['é, "a"\nb=c', "-2", "-0.5", "-1000", "TRUE", "", r"\ud800", ""]
    assert path.read_bytes().startswith(b'\xef\xbb\xbf"a","b"')
    assert b'",-2,-0.5,-1000,"' in path.read_bytes()


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("text", ["hi;=1+1;x", "hi,=1+1", "hi\t=1+1", 'hi;"=1+1', "hi\n=1+1", "hi; =1+1"])
def test_no_cell_is_a_formula_whatever_a_spreadsheet_splits_on(tmp_path, separator, text):
    write_table(tmp_path / "t.csv", ["line", "text"], [{"line": 1, "text": text}])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell.strip() for row in csv.reader(file, delimiter=separator) for cell in row]
    assert [cell[0] == "=" for cell in cells if "=1+1" in cell] == [False]


def test_an_interrupted_table_leaves_the_old_one(tmp_path):
    write_table(tmp_path / "t.csv", ["a"], [{"a": 1}])
    with pytest.raises(KeyboardInterrupt), open_table(tmp_path / "t.csv", ["a"]) as add:
        add([{"a": 2}])
        raise KeyboardInterrupt
    assert [read(path) for path in tmp_path.iterdir()] == [[["a"], ["1"]]]


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(TableError, match="out is not a folder"):
        write_table(tmp_path / "out" / "t.csv", ["a"], [])

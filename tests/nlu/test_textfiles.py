import codecs
import subprocess
import sys

import pytest

from nlu.errors import SourceError
from nlu.files import text as textfiles
from nlu.files.text import read_text, tidy

TEXT = "café for €2\nI’ll take it\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_way_of_saving_reads_the_same(tmp_path, encoding, line_end):
    (path := tmp_path / "a.txt").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    assert read_text(path) == TEXT


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("mac_roman", "I’ll take a café au lait,order\n“two eggs” – for £3,Offer\n"),
        ("cp1250", "Chciałbym kupić pięć jajek,Offer\nDziękuję, zgadzam się,AcceptOffer\n"),
        ("cp1251", "Я хочу купить пять яиц,Offer\nСпасибо, согласен,AcceptOffer\n"),
        ("cp1252", "that is £4.50\n"),
        ("utf-8", "plain for a long while\n" * 20_000 + "café\n"),
        ("utf-8", ""),
    ],
    ids=["mac", "polish", "russian", "pound", "late-accent", "empty"],
)
def test_the_encoding_is_found_from_the_text(tmp_path, encoding, text):
    (path := tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_text(path) == text


def test_joined_files_lose_the_mark_at_each_seam(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(TEXT.encode("utf-8-sig") * 2)
    assert read_text(path) == TEXT * 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"PK\x03\x04rest", "Excel workbook"),
        (b"fine\n\x01\x02\x03\n", "binary data"),
        (b"fine\n" * 100 + b"\x01\n", "line 101: binary data"),
        (codecs.BOM_UTF16_LE + b"a\x00b", "damaged UTF-16"),
    ],
)
def test_what_is_not_text_is_named(tmp_path, data, message):
    (path := tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(SourceError, match=message):
        read_text(path)


def test_missing_files_folders_and_huge_files_are_refused(tmp_path, monkeypatch):
    with pytest.raises(SourceError, match="no such file"):
        read_text(tmp_path / "absent")
    with pytest.raises(SourceError, match="a folder"):
        read_text(tmp_path)
    with pytest.raises(SourceError):
        read_text(tmp_path / ("a" * 300))
    monkeypatch.setattr(textfiles, "MAX_FILE_BYTES", 3)
    (path := tmp_path / "a.txt").write_bytes(b"four")
    with pytest.raises(SourceError, match="larger than the limit"):
        read_text(path)


def test_tidy_removes_what_cannot_be_seen():
    assert tidy("\u200b cafe\u0301\u00a0 au\tlait ") == "café au lait"


def test_the_shipped_patterns_are_read_without_loading_the_detector():
    program = "import sys, nlu.lexicon.loading as l; l.shipped_lexicon(); print('chardet' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"

import json

from nlu.network.download import EncoderFiles
from nlu.network.shipped import NOTES_FILE, TRAINED
from training.network.corpus import turns_digest

NOTES = json.loads((TRAINED / NOTES_FILE).read_bytes())


def test_it_was_trained_on_todays_turns():
    assert NOTES.get("corpus") == turns_digest(), "training/turns/ has changed: run `make network`"
    assert EncoderFiles.named(NOTES["encoder"])


def test_it_is_under_ten_megabytes():
    assert sum(file.stat().st_size for file in TRAINED.iterdir()) < 10**7


def test_the_digest_follows_the_turns_and_not_the_line_ends(tmp_path):
    digests = []
    for content in (b"deal => take\n", b"deal => take\r\n", b"deal => yes\n"):
        (tmp_path / "turns.txt").write_bytes(content)
        digests.append(turns_digest(tmp_path))
    assert digests[0] == digests[1] != digests[2]

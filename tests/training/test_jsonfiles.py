from pathlib import Path

from training.jsonfiles import entries_in

TEXT = r"""# a comment with { and "
{"text": "a } or \" or { is only text \\",
 "turns": [{},
           {"bid": {"egg": 1}}]}
[{"last": true}]"""


def test_each_object_knows_its_line_and_its_text():
    first, last = entries_in(TEXT, Path("cases.json"))
    empty, turn = first["turns"]
    assert [each.line for each in (first, empty, turn, turn["bid"], last)] == [2, 3, 4, 4, 5]
    assert [TEXT[slice(*each.span)] for each in (turn, last)] == ['{"bid": {"egg": 1}}', '{"last": true}']

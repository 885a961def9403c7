import json

import pytest

from nlu.errors import SourceError
from tests.training.samples import SKILL, write
from training.watson.recordings import read_log

TEXT = "I want 3 eggs"
RESULT = {
    "intents": [{"intent": "Information", "confidence": 0.1}, {"intent": "Offer", "confidence": 0.8}],
    "entities": [
        {"entity": "good", "location": [9, 13], "value": "egg"},
        {"entity": "sys-number", "location": [7, 8], "value": "3"},
    ],
}
V1 = RESULT | {"input": {"text": TEXT}, "output": {"text": ["Hello"]}}
V2_TURN = {"request": {"input": {"text": TEXT}}, "response": {"output": RESULT}}
OPENING_TURN = {"request": {"input": {}}, "response": {"output": {"generic": []}}}


def read_recordings(path):
    return read_log([path]).recordings


def spans(recording):
    return [recording.text[entity.start : entity.end] for entity in recording.entities]


@pytest.mark.parametrize(
    "content",
    [
        RESULT | {"generic": [], "input": {"text": TEXT, "role": "buyer"}},
        V1,
        [V1],
        {"text": TEXT, "output": RESULT},
        {"logs": [{"request": {"input": {"text": TEXT}}, "response": V1}], "pagination": {}},
        {"logs": [OPENING_TURN, V2_TURN]},
        f"{json.dumps(OPENING_TURN)}\n\n{json.dumps(V2_TURN)}\n",
    ],
)
def test_every_format_reads_the_same(tmp_path, content):
    write(tmp_path / "log.json", content)
    (recording,) = read_recordings(tmp_path)
    assert (recording.text, recording.intents[0].name, spans(recording)) == (TEXT, "Offer", ["3", "eggs"])


@pytest.mark.parametrize(
    ("typed", "good"),
    [("I wnt 3 eggs", "eggs"), ("Iwant 3 egs", "egs"), ("I waant 3 eggz", "eggz"), ("I want 3 egsg", "egsg")],
)
def test_autocorrected_spans_move_back_to_the_typed_text(tmp_path, typed, good):
    spelling = {"text": TEXT, "original_text": typed}
    v2 = {"request": {"input": {"text": typed}}, "response": {"output": RESULT | {"spelling": spelling}}}
    for recording in read_recordings(write(tmp_path / "log.json", [v2, RESULT | {"input": spelling}])):
        assert (recording.text, spans(recording)) == (typed, ["3", good])


@pytest.mark.parametrize("location", [[5, 9], [7, 11]])
def test_an_emoji_may_count_as_one_character_or_two(tmp_path, location):
    entry = {
        "text": "🥚🥚 3 eggs now",
        "entities": [{"entity": "good", "location": location, "value": "egg"}],
    }
    assert spans(read_recordings(write(tmp_path / "log.json", entry))[0]) == ["eggs"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"output": RESULT}, "text is missing"),
        ({"text": TEXT, "intents": [{"intent": "Offer", "confidence": float("nan")}]}, "confidence"),
        ({"text": TEXT}, "not Watson output"),
        ({"text": TEXT, "entities": [{"value": "egg"}]}, "entity: Field required"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, entry, message):
    with pytest.raises(SourceError, match=f"line 2: .*{message}"):
        read_recordings(write(tmp_path / "log.jsonl", f"{json.dumps(V1)}\n{json.dumps(entry)}\n"))


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (OPENING_TURN, "no text"),
        (RESULT | {"input": {"text": ""}}, "no text"),
        (RESULT | {"input": {}}, "no text"),
        ({"output": {"generic": []}}, "no text"),
        (V2_TURN | {"response": {"output": {"generic": []}}}, "neither intents nor entities"),
        (V2_TURN | {"response": {"error": "Invalid Session"}}, "neither intents nor entities"),
        ({"input": {"text": TEXT}, "generic": []}, "neither intents nor entities"),
        (RESULT | {"text": "x" * 3000}, "a text over 2,048 characters"),
    ],
)
def test_what_cannot_be_compared_is_skipped_and_counted(tmp_path, entry, reason):
    odd = write(tmp_path / "odd.json", [entry, entry])
    log = read_log([odd, write(tmp_path / "log.json", V1)])
    assert (len(log.recordings), log.skipped) == (1, {reason: 2})
    with pytest.raises(SourceError, match=f"no Watson output for any text; 2 with {reason}"):
        read_log([odd])


@pytest.mark.parametrize(
    "entity",
    [
        {"entity": "good", "value": "egg"},
        {"entity": "good", "value": "egg", "location": [0, 0]},
        {"entity": "good", "value": "egg", "location": [9, 99]},
        {"entity": "sys-number", "value": "x", "location": [0, 1]},
    ],
)
def test_an_entity_that_cannot_be_placed_leaves_the_intent(tmp_path, entity):
    (found,) = read_recordings(write(tmp_path / "log.json", V1 | {"entities": [*V1["entities"], entity]}))
    assert (found.intents[0].name, found.entities, found.has_entities) == ("Offer", [], False)


def test_a_skill_is_not_taken_for_output(tmp_path):
    with pytest.raises(SourceError, match="this is a skill"):
        read_recordings(write(tmp_path / "skill.json", SKILL))

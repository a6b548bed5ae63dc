import json

import pytest
from PIL import Image

import askew
from conftest import dialog, write_visdial, wrong_on


def test_a_runs_valid_rewordings_become_a_regression_set(swap, cli, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "a.png")
    dialogs = [dialog("is the rug clean", "is the tv on", image_id=5, image=tmp_path / "a.png")]
    run = swap(dialogs, wrong_on("television"), {"rug": ["carpet", "cow"], "tv": ["television"]})
    assert cli("augment", run.path, "--out", tmp_path / "sets/fixed.jsonl").status == 0

    seen = set()
    model = lambda queries: (seen.update(queries), wrong_on("television")(queries))[1]  # noqa: E731
    again = askew.evaluate(askew.load(tmp_path / "sets/fixed.jsonl"), model, out=tmp_path / "again")
    assert [record.outcome for record in again.records()] == ["held", "already_wrong"]
    assert {(q.image_id, q.image.resolve(), q.history, q.question) for q in seen} == {
        (5, tmp_path / "a.png", (), "is the carpet clean"),
        (5, tmp_path / "a.png", (("is the rug clean", "yes"),), "is the television on"),
    }


CHAT = [{"from": "human", "value": "<image>\nwhat color is it"}, {"from": "gpt", "value": "a red color"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.csv", "Question;Answer;note\r\nwhat color is it;a red color;keep\r\n"),
        ("d.jsonl", json.dumps({"question": "what color is it", "answer": "a red color", "note": 1}) + "\n"),
        ("d.json", "[\n" + json.dumps({"image": "a.png", "conversations": CHAT}) + "\n]\n"),
    ],
)
def test_a_training_file_keeps_its_format(cli, tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert cli("augment", tmp_path / name, "--confidence", 0.99, "--out", tmp_path / f"new-{name}").status == 0
    assert (tmp_path / f"new-{name}").read_bytes().decode() == content.replace("what color", "what colour")
    assert cli("augment", tmp_path / name, "--out", tmp_path / name).status == 2


def test_rewording_one_use_of_a_pooled_question_leaves_the_others(cli, tmp_path):
    source = write_visdial(tmp_path / "d.json", [dialog("what color is it", image_id=n) for n in range(12)])
    assert cli("augment", source, "--share", 0.5, "--confidence", 0.99, "--out", tmp_path / "new.json.gz").status == 0
    new = askew.load(tmp_path / "new.json.gz")
    assert {d.turns[0].question for d in new} == {"what color is it", "what colour is it"}
    assert [d.turns[0].options for d in new] == [d.turns[0].options for d in askew.load(source)]

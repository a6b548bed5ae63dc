"""Verdicts of the default judge that must not change unnoticed. How good it is, benchmarks/judge_accuracy.py says."""

from pathlib import Path

import pytest

import askew
from askew.grading.grades import Case
from askew.grading.judges import load_judge

VERDICTS = {"+": True, "-": False, "?": None}


def test_replies_of_every_kind_get_their_verdicts():
    expected = {}
    for line in Path(__file__).with_name("replies.txt").read_text("utf-8").splitlines():
        mark, _, text = line.replace("\\n", "\n").partition(" ")
        if mark == "Q":
            question, _, reference = text.rpartition(" => ")
        elif mark in VERDICTS:
            expected[Case(question, text, (reference,))] = VERDICTS[mark]
    grades = load_judge(None).grade(list(expected))
    assert dict(zip(expected, (grade.agrees for grade in grades), strict=True)) == expected


@pytest.mark.parametrize(
    "wrapping",
    [
        "<think>Maybe 9.</think>\n{}",
        "Maybe 9.\n</think>\n\n{}",
        "[THINK]Maybe 9.[/THINK]{}",
        "Maybe 9. <answer>{}</answer>",
        "Maybe 9, or \\boxed{{\\text{{{}}}}}",
        "Maybe 9. <|begin_of_box|>{}<|end_of_box|>",
        "Maybe 9.\n\n**Final Answer**\n{}",
    ],
)
def test_only_the_answer_is_graded(wrapping):
    assert [askew.agrees("How many tents?", wrapping.format(6), reference) for reference in "69"] == [True, False]


def test_any_reference_will_do():
    assert askew.agrees("What is it?", "A canoe.", ["kayak", "canoe"]) is True


def test_the_whole_reply_is_stored_with_a_reason(tmp_path):
    reply, dialogs = "<think>Five?</think>Six.", [askew.Dialog(1, "", (askew.Turn("how many tents", "5"),))]
    [record] = askew.evaluate(dialogs, lambda queries: [reply] * len(queries), out=tmp_path).records()
    assert (record.answer_before, record.reason_before) == (reply, "The reply says 6, not 5.")


def test_two_descriptions_that_differ_in_one_fact_disagree():
    scene = "Two hikers rest on a rock above a lake. The taller one wears a {} jacket. Clouds gather over the ridge."
    assert askew.agrees("Describe the photo.", scene.format("green"), scene.format("red")) is False

"""Verdicts of the default judge that must not change unnoticed. How good it is, benchmarks/judge_accuracy.py says."""

import json
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import askew
from askew.core.replies import CutOff
from askew.grading import networks
from askew.grading.default import grade_by_default, kind_of, plainly_agrees
from askew.grading.grades import Case

VERDICTS = {"+": {True}, "-": {False}, "?": {None}, "!": {False, None}, "~": {True, None}}
PETS = "Which pet is it?\nA. a hamster\nB. a turtle"


class Stub:
    """Stands in for both networks, can never tell, and lists what it is asked."""

    def __init__(self, patch):
        self.asked = []
        patch.setattr(networks, "load_entailment", lambda device: self)
        patch.setattr(networks, "load_extractor", lambda device: self)

    def log_probabilities(self, pairs):
        self.asked.append(pairs)
        return [[-9, -9, 0]] * len(pairs)

    def spans(self, pairs):
        self.asked.append(pairs)
        return [[[0, len(text), 1]] for _, text in pairs]


@pytest.fixture
def stub(monkeypatch):
    return Stub(monkeypatch)


def grade(question, reply, *references):
    return grade_by_default([Case(question, reply, references)], "cpu")[0]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["replies.txt", "exact_replies.txt"])
def test_replies_of_every_kind_get_their_verdicts(name):
    allowed = {}
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines():
        mark, _, text = line.replace("\\n", "\n").partition(" ")
        if mark == "Q":
            question, _, reference = text.rpartition(" => ")
        elif mark in VERDICTS:
            allowed[Case(question, text, (reference,))] = VERDICTS[mark]
    graded = zip(allowed, grade_by_default(list(allowed), "cpu"), strict=True)
    assert [(case, grade.reason) for case, grade in graded if grade.agrees not in allowed[case]] == []


@pytest.mark.parametrize(
    "wrapping",
    [
        "<think>Maybe 9.</think>\n{}",
        "Maybe 9.\n</think>\n\n{}",
        "[THINK]Maybe 9.[/THINK]{}",
        "<|channel>thought\nMaybe 9.<channel|>{}",
        "analysisMaybe 9.assistantfinal{}",
        "Maybe 9. <answer>{}</answer>",
        "Maybe 9, or \\boxed{{\\text{{{}}}}}",
        "Maybe 9. <|begin_of_box|>{}<|end_of_box|>",
        "Maybe 9.\n\n**Final Answer**\n{}",
    ],
)
def test_only_the_answer_is_graded(wrapping, stub):
    assert [askew.agrees("How many tents?", wrapping.format(6), reference) for reference in "69"] == [True, False]


def test_any_reference_will_do(stub):
    assert askew.agrees("What is it?", "A canoe.", ["kayak", "canoe"]) is True


def test_a_list_of_references_is_no_list_of_guesses(stub):
    verdicts = [grade("Who rows?", "Ann, Bea and Cal", *names).agrees for names in (["Ann", "Bea", "Cal"], ["Bea"])]
    assert verdicts == [True, None]


@pytest.mark.parametrize("intro", ["", "It could be:\n"])
@pytest.mark.parametrize(
    ("item", "gap"),
    [("{0}. {1}", "\n"), ("{0}) {1}", " "), ("- A {1}", "\n"), ("{1}", "\n"), ("{0}. A {1} is in the case.", "\n")],
)
def test_guesses_are_not_right_however_their_list_is_set_out(intro, item, gap, stub):
    guesses = ["violin", "flute", "banjo", "trumpet"]
    reply = intro + gap.join(item.format(*numbered) for numbered in enumerate(guesses, 1))
    assert {askew.agrees("Which instrument is in the case?", reply, guess) for guess in guesses} == {None}


@pytest.mark.parametrize(
    "reply", ["It is a violin.\n- four strings\n- a chin rest", "- Instrument: violin\n- Colour: brown", "1. Violin"]
)
def test_a_list_of_details_takes_nothing_from_an_answer(reply, stub):
    assert askew.agrees("Which instrument is in the case?", reply, "violin") is True


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Green and white.", True),
        ("The door is green and the fence is white.", True),
        ("Green.", None),
        ("The door is white and the fence is green.", None),
        ("Green and pink.", False),
    ],
)
def test_each_of_several_things_needs_its_colour(reply, verdict, stub):
    assert askew.agrees("What colors are the door and the fence?", reply, "green door and white fence") is verdict


@pytest.mark.slow
def test_the_whole_reply_is_stored_with_a_reason(tmp_path, stub):
    reply, dialogs = "<think>Five?</think>Six.", [askew.Dialog(1, "", (askew.Turn("how many tents", "5"),))]
    [record] = askew.evaluate(dialogs, lambda queries: [reply] * len(queries), out=tmp_path).records()
    assert (record.answer_before, record.reason_before) == (reply, "The reply says 6, not 5.")


def test_two_descriptions_that_differ_in_one_fact_do_not_agree(stub):
    scene = "Two hikers rest on a rock above a lake. The taller one wears a {} jacket. Clouds gather over the ridge."
    assert askew.agrees("Describe the photo.", scene.format("green"), scene.format("red")) is False


def test_the_fields_that_are_wrong_or_missing_are_named(stub):
    reference = '{"shop": "Kiosk", "lines": [{"sum": 3}, {"sum": 4}], "paid": true}'
    verdict = grade("Read it as JSON.", '{"lines": [{"sum": 3}, {"sum": 5}], "shop": "kiosk"}', reference)
    assert (verdict.agrees, verdict.fields) == (False, ("lines[1].sum", "paid"))
    assert verdict.reason == "In the JSON, lines[1].sum is 5, not 4; paid is missing."


KEYS = st.text("abcd", min_size=1, max_size=3)
OBJECTS = st.dictionaries(KEYS, st.integers(-999, 999) | st.booleans() | KEYS, min_size=1)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(OBJECTS, st.integers())
def test_json_agrees_in_any_order_and_never_with_a_changed_field(fields, seed):
    keys = Random(seed).sample(list(fields), len(fields))
    shuffled = {key: fields[key] for key in keys}
    assert grade("As JSON?", f"```json\n{json.dumps(shuffled, indent=1)}\n```", json.dumps(fields)).agrees is True
    assert grade("As JSON?", json.dumps(shuffled | {keys[0]: 1000}), json.dumps(fields)).fields == (keys[0],)


def test_a_formula_is_never_run(tmp_path, stub):
    mark = tmp_path / "ran"
    assert not grade("What is y?", f"\\boxed{{open('{mark}', 'w')}}", "2x + 1").agrees
    assert not mark.exists()


@pytest.mark.parametrize(
    ("question", "reply", "reference", "expected"),
    [
        ("Is it wet?", "No, the road is dry and the", "yes", False),
        ("Is it wet?", "Yes, the road is", "yes", True),
        ("Is it wet?", "No", "yes", None),  # it may have become "Now"
        ("How many geese?", "There are 3 geese on the left. On the", "5", None),
        ("How many geese?", "Let me count. First I see 5 geese, and", "5", None),
        ("How many geese?", "There are 1", "12", None),
        ("How many geese?", "<think>5, or", "5", None),
        ("What is she carrying?", "The woman in front is carrying a", "basket", None),
        ("Read it as JSON.", '{"shop": "Kiosk", "tot', '{"shop": "Kiosk", "total": 4}', None),
        (PETS, "A. a hamster, which is sitting in", "B", False),
    ],
)
def test_a_cut_off_reply_counts_only_if_it_has_answered(question, reply, reference, expected, stub):
    verdict = grade(question, CutOff(reply), reference)
    assert (verdict.agrees, verdict.doubt) == (expected, "cut off" if expected is None else None)


@pytest.mark.parametrize(
    "reply", ["Error: the request timed out", "502 Bad Gateway", "undefined", "No photo was sent."]
)
def test_without_references_an_error_is_no_answer(reply, stub):
    assert grade("What is on the tray?", reply).agrees is None


def test_exact_answers_need_no_network(stub):
    cases = [("Is it wet?", "Nope.", "yes"), ("How many?", "Two", "3"), (PETS, "B", "A"), ("Who?", "A nun.", "nun")]
    assert [askew.agrees(*case) for case in cases] == [False, False, False, True]
    assert stub.asked == []


def test_a_network_is_asked_once_for_a_batch(stub):
    grade_by_default([Case("What is it?", reply, ("sofa",)) for reply in ("A lamp.", "A rug.")], "cpu")
    assert [len(pairs) for pairs in stub.asked] == [2]


def test_the_reference_decides_the_kind():
    kinds = {"3 kg": "number", "May 4, 2020": "date", "XK-20-B": "code", "2x + 1": "formula", '{"a": 1}': "json"}
    kinds |= {"red": "colour", "tea, milk": "parts", "Ines Marlow": "name", "a wet dog": "phrase"}
    assert {reference: kind_of("What is it?", reference) for reference in kinds} == kinds


def test_plain_agreement_needs_no_network(stub):
    pairs = [("yeah", "yes"), ("It is grey.", "gray"), ("no", "yes"), ("not gray", "gray")]
    assert [plainly_agrees("is it dark", reply, [other]) for reply, other in pairs] == [True, True, False, False]
    assert stub.asked == []


PIECES = [
    *"AB120.,:/-$%?!()[]{}^=<x\n*\"'é",
    "yes",
    "no",
    " not ",
    " and ",
    " or ",
    "one ",
    " ",
    "Answer: ",
    "</think>",
]
TEXTS = st.lists(st.sampled_from([*PIECES, "red", "May ", "\\sqrt", "It is "]), max_size=12).map("".join)
QUESTIONS = [PETS, "Is it red?", "How many?", "What color?", "Why?", "What time?", "Where?", "Read it", "In JSON", ""]


@pytest.mark.slow
@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(QUESTIONS), TEXTS, TEXTS)
def test_any_text_gets_a_grade_with_a_reason(question, reply, reference):
    with pytest.MonkeyPatch.context() as patch:
        Stub(patch)
        verdict = grade(question, reply, reference)
    assert verdict.reason and (verdict.agrees is None) == (verdict.doubt is not None)

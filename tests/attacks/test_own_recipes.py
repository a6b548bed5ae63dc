import pytest

import askew
from conftest import ROOT, dialog, edited, only, wrong_on

RECIPE = """
import askew

def politely(question):
    return [f"{WORD}, {question}"]

WORD = "please"
recipe = askew.Recipe([politely])
built = lambda: recipe
"""


def politely(question):
    return [f"kindly say: {question}", f"please tell me, {question}"]


def attack(tmp_path, recipe, dialogs=None, **options):
    dialogs = dialogs or [dialog("is the dog wet")]
    return askew.attack(dialogs, wrong_on("please"), out=tmp_path / "run", recipe=recipe, **options)


def test_a_function_may_rewrite_the_whole_question(tmp_path):
    run = attack(tmp_path, askew.Recipe([lambda _: ["tell me please whether that dog is a wet one"]]))
    assert edited(run) == "tell me please whether that dog is a wet one"


def test_a_flip_without_a_validator_is_valid(tmp_path):
    assert attack(tmp_path, askew.Recipe([politely])).summary["flips"]["valid"]["count"] == 1


def test_a_validator_judges_the_flip(tmp_path):
    run = attack(tmp_path, askew.Recipe([politely], validator=lambda original, edited: False))
    assert (only(run).outcome, only(run).validity.valid) == ("success", False)


def test_a_constraint_keeps_a_rewording_from_the_model(tmp_path):
    def no_please(original, edited):
        return "please" not in edited

    record = only(attack(tmp_path, askew.Recipe([politely], [no_please])))
    assert (record.outcome, record.screened) == ("held", {"no_please": (2, 1)})


def test_the_history_can_be_the_target(tmp_path):
    def model(queries):
        return [[1, 3, 0] if "please" in query.caption else [3, 1, 0] for query in queries]

    run = askew.attack([dialog("is it wet")], model, out=tmp_path, recipe=askew.Recipe([politely]), target="history")
    assert edited(run) == "please tell me, a photo"


@pytest.mark.parametrize("name", ["recipe", "built", "politely"])
def test_a_file_may_name_a_recipe_its_builder_or_a_transformation(tmp_path, name):
    (tmp_path / "mine.py").write_text(RECIPE)
    assert edited(attack(tmp_path, f"{tmp_path}/mine.py:{name}")) == "please, is the dog wet"


def test_a_resume_notices_an_edited_file(tmp_path):
    (tmp_path / "mine.py").write_text(RECIPE)
    attack(tmp_path, f"{tmp_path}/mine.py:recipe")
    (tmp_path / "mine.py").write_text(RECIPE.replace("please", "excuse me"))
    with pytest.raises(askew.InputError, match="another run: recipe was"):
        attack(tmp_path, f"{tmp_path}/mine.py:recipe")


def opening_with(word):
    return askew.Recipe([lambda question: [f"{word} {question}"]])


def test_a_resume_takes_an_equal_recipe(tmp_path):
    first = attack(tmp_path, opening_with("please")).records()
    assert attack(tmp_path, opening_with("please")).records() == first


def test_a_resume_notices_another_value_in_a_closure(tmp_path):
    attack(tmp_path, opening_with("please"))
    with pytest.raises(askew.InputError, match="another run"):
        attack(tmp_path, opening_with("sorry"))


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (lambda: askew.Recipe([]), "at least one transformation"),
        (lambda: askew.Recipe(["typo"]), "should be a function"),
        (lambda: askew.Recipe([lambda question: 1 / 0]), "raised ZeroDivisionError"),
        (lambda: askew.Recipe([lambda question: [3]]), "not a rewording"),
        (lambda: "textfool", "the recipe is"),
    ],
)
def test_a_bad_recipe_is_named(tmp_path, recipe, message):
    with pytest.raises(askew.InputError, match=message):
        attack(tmp_path, recipe())


def test_the_example_runs_on_workers(tmp_path):
    def model(queries):
        return [[1, 3, 0] if query.question.startswith("tell") else [3, 1, 0] for query in queries]

    dialogs = [dialog("what color is the kite", image_id=1), dialog("is it wet", image_id=2)]
    run = askew.attack(dialogs, model, out=tmp_path, recipe=f"{ROOT}/examples/own_recipe.py:recipe", workers=2)
    assert {record.image_id: record.outcome for record in run.records()} == {1: "success", 2: "held"}

import pytest

from askew.core.choices import find_choices, following_choices, with_choices
from askew.rewording.families.option_order import option_orders

PETS = with_choices("Which pet is it?", ["a cat", "a dog", "a fish", "a bird"])


@pytest.mark.parametrize("question", [PETS, "Is it (A) a cat, (B) a dog or (C) a fish? Answer with A, B or C."])
def test_the_reference_follows_its_choice_into_three_other_orders(question):
    texts = {rewording.text for rewording in option_orders(question, 0)}
    assert len(texts - {question}) == 3
    for text in texts:
        (label,) = following_choices(["B"], question, text)
        assert {choice.label: choice.text.text for choice in find_choices(text)}[label] == "a dog"


def test_two_choices_have_one_other_order():
    assert [new.text for new in option_orders("Is it (a) up or (b) down?", 0)] == ["Is it (a) down or (b) up?"]


def test_the_seed_draws_the_orders():
    assert option_orders(PETS, 1) == option_orders(PETS, 1) != option_orders(PETS, 2)


@pytest.mark.parametrize(
    "last", ["All of the above", "none of these", "Both A and B", "(A) or (B)", "neither", "b", "A cat"]
)
def test_no_order_is_changed_where_a_choice_depends_on_the_others(last):
    assert option_orders(with_choices("Which?", ["a cat", "a dog", last]), 0) == []


def test_no_order_is_changed_where_the_question_names_a_label():
    assert option_orders(PETS + "\nIf unsure, choose D.", 0) == []


def test_words_of_place_are_no_reference_to_other_choices():
    assert option_orders(with_choices("Where is it?", ["above the sink", "below the sink", "none"]), 0)

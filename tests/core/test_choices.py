import pytest
from hypothesis import given
from hypothesis import strategies as st

from askew.core.choices import find_choices, following_choices, with_choices


def texts(question):
    return [choice.text.text for choice in find_choices(question)]


@pytest.mark.parametrize(
    "question",
    [
        "Which pet?\nA. a cat\nB. a dog\nC. a fish\nAnswer with the letter.",
        "Which pet?\r\n(a) a cat\r\n(b) a dog\r\n(c) a fish",
        "Which pet?\n- A) a cat\n- B) a dog\n- C) a fish",
        "Which pet?\nOptions: A: a cat, B: a dog, C: a fish",
        "Which pet? Options: A. a cat\nB. a dog\nC. a fish",
        "Which pet? (A) a cat (B) a dog (C) a fish. Answer with one letter.",
        "Which pet? A. a cat B. a dog C. a fish Please give the letter",
        "Which pet? A.a cat B.a dog C.a fish",
        "Is it (a) a cat, (b) a dog, or (c) a fish?",
        "which pet is it [A] a cat; [B] a dog; [C] a fish",
        "Which pet?\n1. a cat\n2. a dog\n3. a fish",
        "Facts:\n1. It swims.\n2. It is wet.\n3. It is small.\n4. It is red.\nWhich?\nA. a cat\nB. a dog\nC. a fish",
    ],
)
def test_choices_are_found_however_they_are_set_out(question):
    assert texts(question) == ["a cat", "a dog", "a fish"]


def test_the_last_choice_on_a_line_keeps_what_belongs_to_it():
    assert texts("Where?\nOptions: A: It is up., B: It is down.") == ["It is up.", "It is down."]
    assert texts("Where? (A) Boston (B) St. Louis. Be brief.") == ["Boston", "St. Louis"]
    assert texts("How long? (A) 1.5 m (B) 2.5 m") == ["1.5 m", "2.5 m"]


@pytest.mark.parametrize(
    "question",
    [
        "Which is taller, (a) or (b)?",
        "Compare panel (a) with panel (b) of the figure.",
        "What do (a), (b) and (c) show?",
        "Do this: 1. Look at the sign. 2. Read it out.",
        "Two things:\n1. What is it?\n2. Is it safe?",
        "Was it taken at 9 A.M. in 50 B.C.?",
        "Is that A. Smith with B. Jones?",
    ],
)
def test_other_labels_are_no_choices(question):
    assert texts(question) == []


@given(
    st.lists(st.sampled_from(["A. Smith", "both (A) and (B)", "or", "B", "1.", "Why?", "x,"]), min_size=2, max_size=60)
)
def test_lettered_choices_are_found_again(choices):
    assert texts(with_choices("Of (A) this and (B) that, which?", choices)) == choices


def test_a_reference_follows_its_choice():
    before, after = "Which? A. x B. y C. z", "Which? A. z B. x C. y"
    assert following_choices(["B", "(a)", "C. z", "y", "A cat"], before, after) == ("C", "(B)", "A. z", "y", "A cat")


def test_a_reference_stays_where_the_choices_do():
    assert following_choices(["B"], "Which? A. x B. x C. z", "So which? A. x B. x C. z") == ("B",)

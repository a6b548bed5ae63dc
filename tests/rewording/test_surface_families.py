import pytest
from hypothesis import given
from hypothesis import strategies as st

from askew.core.choices import find_choices
from askew.core.dialog import Query
from askew.core.text import Utterance
from askew.english.lexicon import is_word
from askew.rewording.families.case import Case
from askew.rewording.families.form import Form
from askew.rewording.families.manner import Manner
from askew.rewording.families.spelling import Spelling
from askew.rewording.families.typo import Typo

SURFACE = (Manner, Case, Spelling, Typo)


def proposed(kind, text, terms=()):
    return kind(terms).propose([(Utterance("question", None, text), Query(None, None, "", (), text, ()))])[0]


def texts(kind, text):
    return {rewording.text for rewording in proposed(kind, text)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("is it wet", {"Is it wet", "IS IT WET", "is it wet?"}),
        ("Can I see Amy's cat?", {"can I see Amy's cat?", "CAN I SEE Amy's CAT?", "Can I see Amy's cat"}),
        ("IS IT WET?", {"Is it wet?", "is it wet?", "IS IT WET"}),
        ("Solve for x.", {"solve for x.", "SOLVE FOR x."}),
        ("Is it wet? Reply yes or no.", {"is it wet? Reply yes or no.", "IS IT WET? Reply yes or no."}),
    ],
)
def test_case(text, expected):
    assert texts(Case, text) == expected


@pytest.mark.parametrize(
    ("text", "shouted"),
    [
        ("is the dose in mg or ml", "IS THE DOSE IN mg OR ml"),
        ("what is f(a) if a is a square", "WHAT IS f(a) IF a IS A SQUARE"),
        ("what is sin(x) if ab = 5", "WHAT IS sin(x) IF ab = 5"),
    ],
)
def test_units_and_formulas_keep_their_case(text, shouted):
    assert shouted in texts(Case, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("is it wet", "is it wet? thanks!"),
        ("Is it wet?", "Um, is it wet?"),
        ("IS IT WET?", "IS IT WET, PLEASE?"),
        ("Describe the room", "Please describe the room"),
        ("Describe the room", "Describe the room. Thank you!"),
        ("According to the map, is it far?", "Um, according to the map, is it far?"),
        ("Reebok or Puma?", "Hi, Reebok or Puma?"),
        ("Hello, is it wet?", "Hello, um, is it wet?"),
        ("I have a tin. Is it open?", "Hi! I have a tin. Is it open?"),
        ("Question: Which pet?\nA. cat\nB. dog", "Question: Which pet? Thanks!\nA. cat\nB. dog"),
    ],
)
def test_manner_keeps_the_style(text, expected):
    assert expected in texts(Manner, text)


def test_please_does_not_cut_an_abbreviation():
    assert all("no.?" in text for text in texts(Manner, "What is the room no.?"))


def test_manner_does_not_repeat_politeness():
    rules = {rewording.rule for rewording in proposed(Manner, "Hi, what is this please? Thank you.")}
    assert not rules & {"greeting", "please", "thanks"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is the center gray?", {"Is the centre grey?"}),
        ("WHICH COLOUR?", {"WHICH COLOR?"}),
        ("which 1 is bigger", {"which one is bigger"}),
        ("which one is bigger", set()),
        ("one or two dogs", {"1 or 2 dogs"}),
        ("is it four hundred five", set()),
        ("is there a 5 on the shirt", set()),
        ("is this type 2", set()),
        ("who is in grades 3 and 4", {"who's in grades 3 and 4"}),
        ("what is he holding", {"what's he holding"}),
        ("what is it", set()),
        ("tell me what it is", set()),
        ("What's on the plate?", {"What is on the plate?"}),
        ("what's it say", set()),
        ("what's he got", set()),
        ("is the dog in it's bed", set()),
        ("can you tell if it's wet", {"can you tell if it is wet"}),
        ("isn't it wet", set()),
        ("any cell phones", {"any cellphones"}),
        ("does the story tire the parking meter", set()),
        ("how is gray spelled", set()),
    ],
)
def test_spelling(text, expected):
    assert texts(Spelling, text) == expected


@pytest.mark.parametrize(
    ("word", "other"), [("there", "three"), ("trail", "trial"), ("planet", "plant"), ("tables", "tabls")]
)
def test_a_typo_is_not_another_word_nor_as_near_to_one(word, other):
    found = texts(Typo, f"a {word}")
    assert found
    assert f"a {other}" not in found


def test_short_and_unknown_words_get_no_typo():
    assert texts(Typo, "is it a red zorblat") == set()


WORDS = "the gray color two 3 window people there it what's cell phone I don't Hi please and , ? . ! \n".split(" ")
PROTECTED = ['"Gray Color"', "'two colors'", "Labour Party", "$5", "20%", "3 kg", "gray_color.jpg", "harbor center"]
phrases = st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join)


@given(
    st.sampled_from(["Is the", "what color is the", "Describe the", "I found it. Is there a"]),
    st.sampled_from(PROTECTED),
    phrases,
    st.sampled_from(["", "\nAnswer with a single word.", "\nA. gray color\nB. two colors"]),
)
def test_protected_text_survives_in_every_family(start, protected, more, tail):
    text = f"{start} {protected} {more}{tail}"
    found = [rewording.text for kind in (*SURFACE, Form) for rewording in proposed(kind, text, ["harbor center"])]
    assert found
    assert all(protected in edited and edited.endswith(tail) for edited in found)


@given(phrases | st.text(max_size=30))
def test_edits_are_in_order_and_rebuild_the_text(text):
    for rewording in (rewording for kind in SURFACE for rewording in proposed(kind, text)):
        rebuilt, limit = text, len(text)
        for edit in reversed(rewording.edits):
            assert edit.end <= limit and text[edit.start : edit.end] == edit.before
            rebuilt, limit = rebuilt[: edit.start] + edit.after + rebuilt[edit.end :], edit.start
        assert rebuilt == rewording.text != text


@given(phrases)
def test_a_typo_changes_one_word_into_no_word_that_starts_as_before(text):
    for rewording in proposed(Typo, text):
        [edit] = rewording.edits
        assert edit.after[0] == edit.before[0]
        assert not is_word(edit.after.lower())


def test_choices_on_the_line_of_the_question_stay_as_they_are():
    text = "Which color? (a) gray (b) red"
    found = {tuple(c.text.text for c in find_choices(edited)) for kind in SURFACE for edited in texts(kind, text)}
    assert found == {("gray", "red")}

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askew.core.text import Rewording, Utterance, deletion, printable, tokens, words

TEXT = st.text(st.sampled_from("abnt' ’-?1.🙂é\u0301\n"), max_size=30) | st.text(max_size=30)


@given(TEXT)
def test_tokens_cover_everything_but_white_space(text):
    found = tokens(text)
    assert all(text[span.start : span.end] == span.text for span in found)
    assert "".join(span.text for span in found) == "".join(text.split())


@given(TEXT, st.randoms(use_true_random=False), st.lists(st.text(max_size=8), max_size=4))
def test_edits_in_any_order_equal_slicing_from_the_right(text, random, substitutes):
    utterance, spans = Utterance("question", None, text), words(text)
    chosen = list(zip(random.sample(spans, len(spans)), substitutes, strict=False))
    rewording, expected = Rewording(utterance), text
    for span, after in chosen:
        rewording = rewording.plus(utterance.edit(span.start, span.end, after))
    for span, after in sorted(chosen, reverse=True):
        expected = expected[: span.start] + after + expected[span.end :]
    assert rewording.text == expected
    assert all(expected[span.start : span.end] == span.text for span in rewording.edited_spans())


def test_endings_are_not_part_of_a_word():
    found = [span.text for span in words("the man’s t-shirt isn't 1,000 cafe\u0301s")]
    assert found == ["the", "man", "t-shirt", "is", "1,000", "cafe\u0301s"]


def test_a_word_cannot_change_twice():
    utterance = Utterance("question", None, "red hat")
    with pytest.raises(ValueError, match="already edited"):
        Rewording(utterance).plus(utterance.edit(0, 3, "blue")).plus(utterance.edit(0, 3, "pink"))


def test_deleting_a_word_leaves_no_double_space():
    utterance = Utterance("question", None, "big red hat?")
    assert [deletion(utterance, word).text for word in words(utterance.text)] == ["red hat?", "big hat?", "big red?"]


@given(st.text())
def test_printable_text_has_no_control_characters(text):
    assert printable(text + "\x1b[2J\x9b").isprintable()

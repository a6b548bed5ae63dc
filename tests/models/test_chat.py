import pytest

import askew
from askew.core.text import Verbatim
from askew.models.chat import Wording, conversation


@pytest.mark.parametrize(
    ("question", "added"),
    [
        ("is it day", "?"),
        ("Name the animal.", ""),
        ("Is it day? Answer in one word", ""),
        ("Which animal is it\nA. a dog\nB. a cat", ""),
        (Verbatim("Is it day"), ""),
    ],
)
def test_a_question_mark_is_added_only_where_one_is_missing(question, added):
    query = askew.Query(1, None, "", ((question, "yes"),), question, ())
    assert [message.text for message in conversation(query, Wording(""))] == [question + added, "yes", question + added]

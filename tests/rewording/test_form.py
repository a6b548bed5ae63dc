import pytest

from askew.core.text import Utterance
from askew.rewording.families.form import Form


def reword(text, terms=()):
    """Each rewording's text, with its rule."""
    (found,) = Form(terms).propose([(Utterance("question", None, text), None)])
    return {rewording.text: rewording.rule for rewording in found}


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        ("there-to-see", "is there a tub", "can you see a tub"),
        ("attribute-of", "what color is his hair", "what is the color of his hair"),
        ("fragment-there", "any trees", "are there any trees"),
        ("lead-in-could-you", "is it wet", "could you tell me whether it is wet"),
    ],
)
def test_a_rule_writes_its_form(rule, text, expected):
    assert reword(text).get(expected) == rule

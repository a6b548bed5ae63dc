"""What raters are asked."""

from typing import NamedTuple


class Kind(NamedTuple):
    question: str
    help: str
    choices: dict[int, str]  # each is also its key on the keyboard
    examples: tuple[str, ...] = ()
    shows_photo: bool = False  # if the item has one


_MEANINGS = {
    1: "Completely different",
    2: "Related, but they ask or say different things",
    3: "Nearly the same",
    4: "Exactly the same",
}
_MEANING_ONLY = "Judge the meaning, not the grammar, spelling or politeness."
_MEANING_EXAMPLES = (
    "4: “is the rug clean?” and “is the carpet clean?”",
    "3: “is the dog big?” and “is the dog huge?”",
    "2: “is there a fork?” and “is there a spoon?”",
    "1: “is it sunny?” and “is it a piano?”",
)
KINDS = {
    "meaning": Kind(
        "Do these two mean the same?", f"Both are about one photo. {_MEANING_ONLY}",
        _MEANINGS, _MEANING_EXAMPLES,
    ),
    "grammar": Kind(
        "How good is this English?", "It is from a casual chat, so ignore capitals and punctuation.",
        {1: "Not understandable", 2: "Hard to understand", 3: "Clear, with obvious errors", 4: "A small slip",
         5: "Perfect"},
        ("5: “is the man wearing a hat?”", "3: “is the man wear hats?”", "1: “hat the is wearing man?”"),
    ),
    "meaning_with_photo": Kind(
        "For this photo, do these two mean the same?", _MEANING_ONLY,
        _MEANINGS, (*_MEANING_EXAMPLES, "4: “is the cat asleep?” and “is the animal asleep?”, of a photo of one cat"),
        shows_photo=True,
    ),
    "label": Kind(
        "Is the answer right?", "Read the conversation, and judge only its last answer.",
        {1: "Yes", 2: "No", 3: "Unsure"},
        ("Yes: “what colour is the bus?” “red”, of a red bus", "Unsure: if you cannot tell from what is shown"),
        shows_photo=True,
    ),
    "review": Kind(
        "Is this a fair rewording?", "Accept it if it means the same here and is no less grammatical.",
        {1: "Accept", 2: "Reject"}, shows_photo=True,
    ),
}  # fmt: skip
STUDY_KINDS = ("meaning", "grammar", "meaning_with_photo", "label")
YES, NO, UNSURE = 1, 2, 3
REJECT = 2

# Families whose grammar is not rated, since they read oddly on purpose or change no word, with a reviewer's help.
WITHOUT_GRAMMAR = {
    "typo": "The slip is on purpose. Accept it if a reader would still take it for the same question.",
    "case": "The capitals and marks differ on purpose. Accept it if it is still the same question.",
    "option-order": "The choices are in another order. Accept it if the same choice is still the right one.",
}

# By control and kind of task, the ratings that pass. Real questions are often ungrammatical even unedited.
# Only studies of format 1 have a control on the label, as a careful rater may well dispute the data's answer.
PASSING = {
    ("unedited", "meaning"): (3, 4),
    ("unedited", "meaning_with_photo"): (3, 4),
    ("unedited", "label"): (YES, UNSURE),
    ("broken", "meaning"): (1, 2),
    ("broken", "meaning_with_photo"): (1, 2),
    ("broken", "grammar"): (1, 2, 3),
}

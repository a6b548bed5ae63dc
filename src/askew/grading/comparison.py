"""One reply against one reference, by what the question asks for. docs/grading.md states the steps."""

import re

from askew.core.replies import CutOff, Refusal
from askew.grading.amounts import compare_amounts
from askew.grading.choices import compare_choices, named_by, picked
from askew.grading.colours import compare_colours
from askew.grading.dates import compare_dates
from askew.grading.extraction import Answer, answer_in, without_reasoning
from askew.grading.findings import Finding, compared, quoted, unsure
from askew.grading.grades import Grade
from askew.grading.paragraphs import compare_paragraphs
from askew.grading.phrases import compare_phrases
from askew.grading.questions import Question
from askew.grading.refusals import cannot_tell, declines, substance
from askew.grading.sentences import sentences
from askew.grading.terms import contains, same_words, spelled
from askew.grading.yes_no import compare_yes_no, outright, stance

_PARAGRAPH = 15  # words
CUT_OFF = Grade(None, "The token limit ended the reply before its answer was clear.", "cut off")
REFUSED = Grade(None, "The reply declines to answer.", "refused")


def no_answer(question: Question, reply: str) -> Grade | None:
    """The grade of a reply that gives no answer, and so is neither right nor wrong."""
    if isinstance(reply, Refusal):
        return REFUSED
    answer = answer_in(reply)
    if not re.search(r"[^\s.…?!,-]", answer.text):
        if isinstance(reply, CutOff) or (without_reasoning(reply) != reply.strip() and "/" not in reply[-12:]):
            return CUT_OFF
        return Grade(None, "The reply is empty.", "empty")
    return REFUSED if declines(question, answer.passages[0]) else None


def compare(question: Question, answer: Answer, reference: Answer) -> Finding:
    said, wanted = answer.passages[0], reference.passages[0]
    if same_words(said, wanted):
        return Grade(True, f"The reply says {quoted(wanted)}, as the reference does.")
    if question.choices and (choice := _choice(question, reference)) is not None:
        if picked(question, answer) or not cannot_tell(question, said):
            return compare_choices(question, answer, choice)
    doubts = cannot_tell(question, said), cannot_tell(question, wanted)
    if any(doubts) and (doubts[1] or not contains(" ".join(substance(said)), wanted)):
        return compared(
            all(doubts),
            *("that there is no telling" if d else quoted(t) for d, t in zip(doubts, (said, wanted), strict=True)),
        )
    if _echoes(question, said):
        return unsure("The reply only repeats the question.")
    if _is_yes_or_no(question, reference):
        return compare_yes_no(question, answer, reference)
    if question.discursive and max(len(wanted.split()), len(said.split()) * (len(wanted.split()) > 8)) >= _PARAGRAPH:
        return compare_paragraphs(question, said, wanted)
    exact = (
        compare_dates(said, wanted)
        or compare_amounts(question, answer, reference)
        or compare_colours(question, answer, reference)
    )
    return exact or compare_phrases(question, answer, reference)


def _choice(question: Question, reference: Answer) -> int | None:
    named = named_by(question, reference.text)
    found = picked(question, reference) if named is None else [named]
    return found[0] if len(found) == 1 else None


def _echoes(question: Question, said: str) -> bool:
    return (
        len(spelled(question.text)) > 2
        and all(spelled(s) == spelled(question.text) for s in sentences(said))
        and (said.endswith("?") or (question.asks("^\\w+") and not re.match(r"(?i)the|it|there|he|she|they", said)))
    )


def _is_yes_or_no(question: Question, reference: Answer) -> bool:
    wanted = reference.passages[0]
    if re.fullmatch(r"(?i)(?:yes|no)\W*", wanted):
        return not question.asks("how many|says?|reads?|written") or question.closed
    if not question.closed:
        return False
    if question.asks("or(?! not)"):
        return any(outright(sentence) is not None for sentence in sentences(wanted)[:1])
    is_inverted = question.asks(r"^(?:is|are|was|were|do|does|did|has|have|can|could|will|would|should|any\w*)")
    return is_inverted or (stance(question, reference).says is not None and not wanted[0].isdigit())

"""One reply against one reference, by what the question asks for. docs/grading.md states the steps."""

import re
from difflib import SequenceMatcher

from askew.core.replies import CutOff, Refusal
from askew.grading.amounts import compare_amounts
from askew.grading.choices import compare_choices, named_by, picked
from askew.grading.colours import compare_colours
from askew.grading.dates import compare_dates
from askew.grading.extraction import Answer, answer_in, ends_in_reasoning
from askew.grading.findings import Finding, compared, quoted, unsure
from askew.grading.grades import CUT_OFF, EMPTY, REFUSED, Grade
from askew.grading.inference import LONG
from askew.grading.lists import compare_lists
from askew.grading.paragraphs import compare_paragraphs
from askew.grading.phrases import compare_phrases
from askew.grading.questions import AUXILIARY, WH, Question
from askew.grading.refusals import cannot_tell, declines, substance
from askew.grading.sentences import sentences
from askew.grading.terms import contains, same_words
from askew.grading.yes_no import compare_yes_no, outright, stance

_BARE = re.compile(r"(?i)(?:yes|no)\W*")


def no_answer(question: Question, reply: str) -> Grade | None:
    """The grade of a reply that gives no answer, and so is neither right nor wrong."""
    if isinstance(reply, Refusal):
        return REFUSED
    answer = answer_in(reply)
    if not re.search(r"[^\s.…?!,-]", answer.text):
        return CUT_OFF if isinstance(reply, CutOff) or ends_in_reasoning(reply) else EMPTY
    return REFUSED if declines(question, answer.passages[0]) else None


def compare(question: Question, answer: Answer, reference: Answer) -> Finding:
    said, wanted = answer.passages[0], reference.passages[0]
    if same_words(said, wanted) and not (question.choices and len(wanted) == 1):
        return Grade(True, f"The reply says {quoted(wanted)}, as the reference does.")
    if not (sentences(said) and sentences(wanted)):  # only signs, such as "+"
        return compared(said == wanted, quoted(said), quoted(wanted))
    if _echoes(question, said):
        return unsure("The reply only repeats the question.")
    if (choice := _choice(question, reference)) is not None and (
        picked(question, answer) or not cannot_tell(question, said)
    ):
        return compare_choices(question, answer, choice)
    if grade := _compare_doubts(question, said, wanted):
        return grade
    if _is_yes_or_no(question, reference):
        return compare_yes_no(question, answer, reference)
    if _BARE.fullmatch(said) and not question.closed and not re.match(r"(?i)no|0|zero|yes", wanted):
        return compared(False, quoted(said), quoted(wanted))
    if question.discursive and len(wanted.split()) >= (LONG if len(said.split()) < LONG else LONG // 2):
        return compare_paragraphs(question, said, wanted)
    return (
        compare_dates(question, said, wanted)
        or compare_amounts(question, answer, reference)
        or compare_colours(question, answer, reference)
        or compare_lists(question, said, wanted)
        or compare_phrases(question, answer, reference)
    )


def _choice(question: Question, reference: Answer) -> int | None:
    if not question.choices:
        return None
    texts = [text for _, text in question.choices]
    named = texts.index(reference.text) if reference.text in texts else named_by(question, reference.text)
    found = picked(question, reference) if named is None else [named]
    return found[0] if len(found) == 1 else None


def _compare_doubts(question: Question, said: str, wanted: str) -> Grade | None:
    """An answer that there is no telling agrees only with its like."""
    no_telling = "that there is no telling"
    if cannot_tell(question, wanted):
        agrees = cannot_tell(question, said)
        return compared(agrees, no_telling if agrees else quoted(said), quoted(wanted))
    if cannot_tell(question, said) and not contains(" ".join(substance(said)), wanted):
        return compared(False, no_telling, quoted(wanted))
    return None


def _echoes(question: Question, said: str) -> bool:
    """A small model may hand a question back, with the slips and the capitals that it came with."""

    def is_echo(sentence: str) -> bool:
        text, asked = sentence.lower().rstrip("?.! "), question.text.lower()
        asks = sentence.endswith("?") or re.match(rf"(?:{AUXILIARY}|{WH}|any)\b", text)
        has_answer = re.search(r"\b(?:yes|no)$", text) or len(text.split()) > len(asked.split()) + 2 * ("?" in sentence)
        return bool(asks) and not has_answer and SequenceMatcher(None, text[:600], asked).ratio() > 0.75

    return all(map(is_echo, sentences(said)))


def _is_yes_or_no(question: Question, reference: Answer) -> bool:
    wanted = reference.passages[0]
    if _BARE.fullmatch(wanted):
        return question.closed or not (question.asks("how many") or question.reads)
    if not question.closed:
        return False
    if question.alternatives:
        return outright(sentences(wanted)[0]) is not None
    is_inverted = question.asks(rf"^(?:{AUXILIARY}|any\w*)")
    return is_inverted or (stance(question, reference).says is not None and not wanted[0].isdigit())

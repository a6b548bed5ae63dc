"""One reply as the reference for another, though their questions may have the choices in another order."""

from askew.grading.choices import picked
from askew.grading.extraction import answer_in
from askew.grading.grades import Case
from askew.grading.questions import read_question


def as_reference(source: Case, case: Case) -> str:
    """The reply of `source`, in words that mean the same under the question of `case`."""
    if source.question == case.question:
        return source.reply
    question = read_question(source.question)
    found = picked(question, answer_in(source.reply)) if question.choices else []
    if len(found) != 1:
        return source.reply
    text = question.choices[found[0]][1]
    return next((f"{label}. {text}" for label, other in read_question(case.question).choices if other == text), text)


def in_common_terms(source: Case, case: Case) -> Case:
    return case._replace(references=(as_reference(source, case),))

"""The default judge: exact rules where they are sure, and an entailment network for the rest."""

import math
import re
from collections.abc import Sequence

from askew.core.replies import CutOff
from askew.grading.choices import picked
from askew.grading.comparison import CUT_OFF, compare, no_answer
from askew.grading.extraction import answer_in
from askew.grading.findings import Finding, Odds, Pending, unsure
from askew.grading.grades import Case, Grade
from askew.grading.questions import Question, read_question
from askew.grading.sentences import sentences
from askew.grading.yes_no import outright
from askew.pretrained.entailment import load_entailment


def grade_by_default(cases: Sequence[Case], device: str) -> list[Grade]:
    """The network is loaded only if a case needs it, and is then asked about all of them in one batch."""
    findings = [_findings(case) for case in cases]
    pairs = list({pair: None for row in findings for f in row if isinstance(f, Pending) for pair in f.pairs})
    rows = load_entailment(device).log_probabilities(pairs) if pairs else []
    odds = {pair: Odds(*map(math.exp, row)) for pair, row in zip(pairs, rows, strict=True)}
    grades = [
        _best([f.decide([odds[pair] for pair in f.pairs]) if isinstance(f, Pending) else f for f in row])
        for row in findings
    ]
    return [CUT_OFF if _is_unfinished(case, grade) else grade for case, grade in zip(cases, grades, strict=True)]


def _findings(case: Case) -> list[Finding]:
    """One for each reference, or only the first that agrees."""
    question = read_question(case.question)
    answer = answer_in(case.reply)
    references = [found for text in dict.fromkeys(case.references) if (found := answer_in(text)).text]
    is_quoted = answer.text and any(answer.text.casefold() == reference.text.casefold() for reference in references)
    if not (is_quoted and type(case.reply) is str) and (grade := no_answer(question, case.reply)):
        return [grade]
    if not case.references:
        return [Grade(True, "The reply gives an answer, and there is no reference.")]
    found: list[Finding] = []
    for reference in references:
        finding = compare(question, answer, reference)
        if isinstance(finding, Grade) and finding.agrees:
            return [finding]
        found.append(finding)
    return found or [unsure("The reference is empty.")]


def _best(grades: Sequence[Grade]) -> Grade:
    return min(grades, key=lambda grade: (True, None, False).index(grade.agrees))


def _is_unfinished(case: Case, grade: Grade) -> bool:
    """Whether the rest of a reply that was cut off might have changed its grade."""
    if not isinstance(case.reply, CutOff) or grade.doubt == "refused":
        return False
    if grade.agrees is None:
        return True
    if _has_answered(read_question(case.question), case.reply):
        return False
    is_reasoning = re.search(r"(?i)\b(?:let me|let's|first|step|i need to|wait|hmm)\b", answer_in(case.reply).text)
    return not grade.agrees or bool(is_reasoning) or case.reply[-1:].isdigit()


def _has_answered(question: Question, reply: str) -> bool:
    """Whether it opens with its answer, or has stated one, and has gone on past it."""
    answer = answer_in(reply)
    first, *rest = sentences(answer.passages[0]) or [""]
    if question.closed and not question.choices and outright(re.sub(r"\w+$", "x", first)) is not None:
        return True
    if question.choices and re.match(r"\(?\w[.):]", answer.passages[0]):
        return len(picked(question, answer)) == 1
    is_complete = bool(rest) or first.endswith((".", "!"))
    is_thinking = re.search(r"(?i)\b(?:let me|let's|first|step|i need to|wait|hmm)\b", answer.text)
    return is_complete and (
        bool(re.search(r"(?i)answer", reply) and answer.stated) or (len(first.split()) <= 3 and not is_thinking)
    )

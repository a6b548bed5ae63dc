"""Comparing descriptions and explanations. Two right ones may share little, so only a clash makes one wrong."""

from collections.abc import Sequence

from askew.grading.findings import Finding, Odds, Pending, quoted, unsure
from askew.grading.grades import Grade
from askew.grading.questions import Question
from askew.grading.sentences import NEGATION, sentences
from askew.grading.terms import missing, terms

_READ = 30  # sentences of each text
_COMPARED = 4  # pairs of sentences at most, which bounds the network's work
_ALIKE = 0.5  # the share of their terms that two sentences about the same thing have in common
_COVERED = 0.6  # the share of one text's terms that the other needs in order to agree


def compare_paragraphs(question: Question, answer: str, reference: str) -> Finding:
    given, wanted = (
        [t for t in terms(" ".join(sentences(text))) if t not in question.terms] for text in (answer, reference)
    )
    shared = max((1 - len(missing(a, b)) / len(a) for a, b in ((given, wanted), (wanted, given)) if a), default=0)
    pairs = _counterparts(sentences(answer)[:_READ], sentences(reference)[:_READ])

    def decide(odds: Sequence[Odds]) -> Grade:
        for (said, claim), forward, backward in zip(pairs, odds[::2], odds[1::2], strict=True):
            if min(forward.contradicts, backward.contradicts) > 0.9:
                return Grade(False, f"The reply says {quoted(said)}, which clashes with {quoted(claim)}.")
        if shared >= _COVERED:
            return Grade(True, "The two texts say much the same, and nothing in them clashes.")
        return unsure("The two texts say different things, and nothing in them clashes.")

    return Pending([pair for said, claim in pairs for pair in ((said, claim), (claim, said))], decide)


def _counterparts(said: Sequence[str], claims: Sequence[str]) -> list[tuple[str, str]]:
    """Sentences that are about the same thing and yet differ, the most alike first."""

    def likeness(one: str, other: str) -> float:
        a, b = set(terms(one)), set(terms(other))
        return 2 * len(a & b) / (len(a) + len(b) or 1)

    nearest = [(max(said, key=lambda sentence: likeness(sentence, claim)), claim) for claim in claims]
    differing = [
        (one, other)
        for one, other in nearest
        if likeness(one, other) >= _ALIKE
        and (
            bool(NEGATION.search(one)) != bool(NEGATION.search(other))
            or (missing(terms(one), terms(other)) and missing(terms(other), terms(one)))
        )
    ]
    return sorted(differing, key=lambda pair: -likeness(*pair))[:_COMPARED]

"""Which of a question's choices an answer picks, by label or by text."""

import re
from collections.abc import Callable, Sequence

from askew.grading.amounts import amount
from askew.grading.extraction import Answer
from askew.grading.findings import SURE, Finding, Odds, Pending, compared, quoted, unsure
from askew.grading.focus import without_asides
from askew.grading.grades import Grade
from askew.grading.quantities import quantities
from askew.grading.questions import Question
from askew.grading.refusals import cannot_tell, is_doubt, substance
from askew.grading.sentences import affirmed, conclusion, sentences
from askew.grading.statements import statement
from askew.grading.terms import contains, missing, same_words, terms
from askew.grading.yes_no import outright

_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]
_REJECTED = re.compile(
    r"(?i)\b(?:incorrect|wrong|unlikely|ruled? out|rules out|eliminat\w+|implausible|(?:is|are) out)\b"
    r"|(?:n't|\bnot|\bcannot) (?:be |seem |quite )?(?:fit|match|right|correct|apply|work|it|the answer"
    r"|present|visible|shown)\b|\bno\W*$"
)
_CONCEDED = re.compile(r"(?i)(?:al)?though\b|(?:but|while) .*\b(?:possible|plausible|tempting|also|too)\b")
_CHOSEN = re.compile(
    r"(?i)\b(?:correct|right (?:one|choice|answer|option)|best|pick|choose|select|go(?:ing)? with|answer|leaves|"
    r"(?:most|more) (?:likely|\w+ate|\w+ble)|fits|matches|must be|has to be|i'd say)\b|\byes\W*$"
)


def compare_choices(question: Question, answer: Answer, wanted: int) -> Finding:
    def grade(at: int) -> Grade:
        return compared(at == wanted, describe(question, at), describe(question, wanted))

    found = picked(question, answer)
    if len(found) == 1:
        return grade(found[0])
    if found:
        several = " and ".join(question.choices[at][0] for at in found)
        return (
            unsure(f"The reply names {several}.")
            if wanted in found
            else compared(False, several, describe(question, wanted))
        )
    said = " ".join(sentences(answer.passages[0])[:3])

    def decide(odds: Sequence[Odds]) -> Grade:
        best = max(range(len(odds)), key=lambda at: odds[at].entails)
        if odds[best].entails > SURE:
            return grade(best)
        if odds[wanted].contradicts > 0.8:
            return compared(False, quoted(said), describe(question, wanted))
        return unsure("The reply picks none of the choices.")

    return Pending([(statement(question, said), statement(question, text)) for _, text in question.choices], decide)


def describe(question: Question, at: int) -> str:
    label, text = question.choices[at]
    return f"{label}, {quoted(text)}"


def named_by(question: Question, reference: str) -> int | None:
    """The choice that a reference or a bare reply is: its text, its label, or both.

    Where choices are letters themselves, as in a diagram, a label as it is written comes before a text.
    """
    tests: list[Callable[[str, str], bool]] = [
        lambda label, text: reference.strip("().") == label and label.isalpha(),
        lambda label, text: same_words(text, reference),
        lambda label, text: same_words(label, reference) or same_words(f"{label} {text}", reference),
    ]
    return next((at for test in tests for at, choice in enumerate(question.choices) if test(*choice)), None)


def picked(question: Question, answer: Answer) -> list[int]:
    """From the first place that names just one; failing that, all that it names."""
    found: list[int] = []
    for passage in answer.passages:
        parts = substance(re.sub(r"\((\w\w?)\)", r"[\1]", passage))
        standing = [part for part in parts if not _REJECTED.search(part)]
        standing = [part for part in standing if not _CONCEDED.match(part)] or standing
        lines = [line for line in sentences(passage) if not _REJECTED.search(line)]
        opening = _opening_label(question, passage)
        places = [
            opening if len({at for line in passage.split("\n") for at in _opening_label(question, line)}) < 2 else [],
            _named(question, [conclusion(passage)]),
            _named(question, re.findall(r"(?i)\b(?:pick|choose|select|go(?:ing)? with|say) ([^,.;]+)", passage)[-1:]),
            _named(question, [part for part in standing if _CHOSEN.search(part)][-1:]),
            _named(question, [line for line in lines if _CHOSEN.search(line)][-1:]),
            _named(question, answer.stressed),
            _opening_label(question, passage.rpartition("\n")[2]) if not opening else [],
            _named(question, list(map(without_asides, standing[:1]))) if len(_labels(question, passage)) < 2 else [],
            _named(question, lines),
            _named(question, standing),
        ]
        if single := next((place for place in places if len(place) == 1), None):
            return single
        found = found or places[-1]
    if not found and answer.text and cannot_tell(question, answer.passages[0]):
        return [at for at, (_, text) in enumerate(question.choices) if is_doubt(text)]
    return found


def _opening_label(question: Question, text: str) -> list[int]:
    """Such as "b", "B) a dog" or "B, because"; but not "A dog"."""
    first = text.partition("\n")[0].strip()
    if (whole := named_by(question, first)) is not None:
        return [whole]
    opening = re.match(r"(?i)[(\[]?(\w\w?)(?:[)\]:]|[.,](?!\d)(?! ?[a-z]\b[,.])| [-–—(]|—)", first)
    if opening is None or _REJECTED.search(first[:40].partition(". ")[0]):
        return []
    return [at for at, (label, _) in enumerate(question.choices) if label.lower() == opening[1].lower()]


def _named(question: Question, parts: Sequence[str]) -> list[int]:
    text = ". ".join(parts)
    kept = affirmed(re.sub(r"[(\[](\w\w?)[)\]]", r"option \1", text), question.text)
    return _labels(question, kept) or _texts(question, text, kept)


def _labels(question: Question, text: str) -> list[int]:
    last = len(question.choices) - 1
    return [at for at, (label, _) in enumerate(question.choices) if re.search(_mention(label, at, at == last), text)]


def _mention(label: str, at: int, is_last: bool) -> str:
    """The pattern of the ways to name a choice without its text."""
    ordinals = "|".join([*_ORDINALS[at : at + 1], *["last"] * is_last]) or "(?!)"
    ways = [
        rf"(?i:\b(?:option|choice|letter|answer) #?{label}(?![\w']|\.\d))",
        rf"(?i:\b(?:{ordinals}) (?:option|choice|one|answer)\b)",
    ]
    if label.isalpha():
        capital = rf"(?<![\w'°-]){label.upper()}(?![\w'-])"
        # "A" and "I" are words too. They are labels before a mark or a verb, and so is an "A" inside a sentence.
        as_label = r"(?=[.,:;)!\n]|$| (?:is|or|and|because|seems|fits|[-–—(])(?!\w))" * (label.upper() in ("A", "I"))
        ways += [capital + as_label, rf"(?<![\w'.]){label.lower()}(?:\)|\.?$)"]
        ways += [r"(?<=[a-z,] )A "] * (label.upper() == "A")
    return "|".join(ways)


def _texts(question: Question, text: str, kept: str) -> list[int]:
    """`kept` is what the text affirms."""
    texts = [choice for _, choice in question.choices]
    if (said := outright(text)) is not None and (found := [at for at, t in enumerate(texts) if outright(t) == said]):
        return found
    if all(len(quantities(choice)) == 1 for choice in texts) and (given := quantities(kept)):
        given = (amount(question, Answer(kept, "", ())) or given[0],)
        return [at for at, choice in enumerate(texts) if any(q.equals(quantities(choice)[0]) for q in given)]
    found = [at for at, choice in enumerate(texts) if contains(text if affirmed(choice) != choice else kept, choice)]
    # "Hot dog" is not also a mention of "dog", and what the question says is no pick.
    found = [at for at in found if not any(o != at and contains(texts[o], texts[at]) for o in found)] or found
    found = [at for at in found if not contains(question.text, texts[at])] or found
    if found:
        return found
    own = [[t for t in terms(choice) if t not in question.terms] for choice in texts]
    return [at for at, wanted in enumerate(own) if wanted and not missing(wanted, terms(kept))]

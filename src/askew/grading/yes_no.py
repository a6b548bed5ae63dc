"""Whether an answer says yes or no, outright or by what it states."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from askew.grading.extraction import Answer
from askew.grading.findings import SURE, Finding, Odds, Pending, compared, quoted, unsure
from askew.grading.grades import Grade
from askew.grading.questions import AUXILIARY, Question
from askew.grading.refusals import substance
from askew.grading.sentences import NEGATION, conclusion
from askew.grading.statements import affirmation, in_full
from askew.grading.terms import has_opposite, missing, terms

_STRESS = (
    r"(?:(?:almost|most|very|quite) )?(?:sure(?:ly)?|definitely|absolutely|certainly|of course|probably|likely"
    r"|clearly|indeed|apparently|really|totally)"
)
_HEDGE = (
    rf"(?:(?:but|so|and|actually|honestly|unfortunately|sadly|sorry|then|{_STRESS}|i'm afraid"
    r"|i(?:'d| would| will|'ll)?(?: have to)? (?:say|think|believe|guess|go with)"
    r"|(?:that|it)(?:'s| is| would be)(?: an?)?(?: \w+(?= (?:yes|no)\W*$))?)[,!]? ){0,4}"
)
_SUBJECT = r"(?:it|he|she|they|there|i|that|you|we)"
_SEEMS_SO = r"(?:looks?|seems?|appears?) (?:like it|so|to be|that way)"
_STOP = r"(?=\s*(?:[^\w\s'-]|-\s|$))"
_YES = re.compile(
    rf"\W*{_HEDGE}(?:(?:yes+|yeah?|yep|yup|yah|affirmative)\b|(?:true|correct|you bet|y|so|probably|likely"
    rf"|(?:it )?(?:{_STRESS} )?(?:does )?{_SEEMS_SO}|indeed|some|a few|a little|a bit|very|lots|many|several"
    rf"|plenty|part(?:ial)?ly|somewhat|mostly|slightly|kind of|sort of|sure {AUXILIARY}"
    rf"|(?:[1-9]|one|two|some|a few)(?: of them| \w+)? (?:is|are|does|do|has|have)"
    rf"|{_SUBJECT} (?:{_STRESS} |both |all )?{AUXILIARY}(?: indeed)?(?:(?<!\bdo)(?: see)? one)?){_STOP})",
    re.I,
)
_NO = re.compile(
    rf"\W*{_HEDGE}(?:(?:nope|nah)\b|no(?= (?:{_SUBJECT}|the|not|no|just|only|but|this)\b)"
    r"|(?:no+|n|false|incorrect|negative|none|never|nothing|nobody|no one|0|zero|unlikely|not|i doubt it|no way|hardly"
    r"|far from it|not (?:really|at all|quite|exactly|yet|here|likely|particularly|very|much|visibly|in this \w+"
    r"|(?:that|from what|as far as) i can \w+)|i (?:do not|don't|dont) (?:think|believe) so"
    rf"|(?:it )?(?:doesn't|does not) {_SEEMS_SO}|{_SUBJECT}(?: {AUXILIARY}|'s|'re| ca)(?:n't| not)){_STOP})",
    re.I,
)
_NO_SEEING = re.compile(r"(?i)no,? i can(?:no|')t see the (?:picture|image|photo)\b")  # this no may not be the answer
# It may be a yes, or only a courtesy.
_ASSENT = re.compile(rf"\W*(?:{_STRESS}(?: thing)?|(?:that's |that is )?right){_STOP}\W*", re.I)
_INSIDE = re.compile(
    r"""(?i)(?:[,:?]|\b(?:is|say|so|be)) "?(yes|no)\b"?(?=[,.!]|$)|\w (yes|no)\W*$"""
    r"|\b(yes)\b(?! or no)|(?:\bbe|\bis|'s|\bsay|\ba|\bso) (no) (?=i\b|from|to me|as|in my|here|for|on this)"
    r"|^(no) (?:would be|is) my\b"
)
_ABSENT = re.compile(r"(?i)\b(?:without|lacks?|lacking|absent|missing|devoid|free of|zero|empty of)\b")
# Small words that change what the same terms say.
_TELLING = re.compile(
    r"(?i)\b(?:on|off|in(?! (?:the|this) (?:image|photo|picture))|out|up|down|under|over|above|below|behind|inside"
    r"|outside|all|both|only|more|many|few|same|than)\b"
)
_ONLY = re.compile(r"(?i)\b(?:only|empty|just(?! (?:above|below|behind|under|over|inside|outside|beyond|past|to)\b))\b")
_EXISTS = r"any\w*|there|see|seen|visible|contain"


class Stance(NamedTuple):
    """What an answer says, or else the premise from which the network has to tell."""

    says: bool | None
    premise: str = ""
    otherwise: bool | None = None  # if the network finds the premise to say neither


def outright(text: str) -> bool | None:
    return False if _NO.match(text) else True if _YES.match(text) else None


def compare_yes_no(question: Question, answer: Answer, reference: Answer) -> Finding:
    given, wanted = stance(question, answer), stance(question, reference)
    if wanted.premise and wanted.otherwise is None:
        # People answer by saying how things are instead, or by naming what is there.
        wanted = wanted._replace(otherwise=question.asks(r"any\w*|see"))
    open_ones = [side for side in (given, wanted) if side.says is None and side.premise]

    def decide(odds: Sequence[Odds]) -> Grade:
        read = dict(zip(open_ones, odds, strict=True))
        says, should = (_settled(side, read[side]) if side in read else side.says for side in (given, wanted))
        if says is None or should is None:
            side, text = ("reply", answer) if says is None else ("reference", reference)
            return unsure(f"The {side}, {quoted(text.passages[0])}, says neither yes nor no.")
        return compared(says == should, "yes" if says else "no", "yes" if should else "no")

    return Pending([(side.premise, affirmation(question)) for side in open_ones], decide) if open_ones else decide([])


def _settled(side: Stance, odds: Odds) -> bool | None:
    if max(odds.entails, odds.contradicts) > SURE:
        return odds.entails > SURE
    # "A burner is lit" only suggests that the stove is on. What is beside the point gets about 0.001.
    suggests = odds.entails > max(0.02, 10 * odds.contradicts)
    return True if suggests and side.otherwise is None else side.otherwise


def stance(question: Question, answer: Answer) -> Stance:
    found = Stance(None)
    for passage in answer.passages:
        found = _stance(question, passage)
        if found.says is not None or (
            found.premise and len(missing(question.terms, terms(passage))) < len(question.terms)
        ):
            break
    return found


def _stance(question: Question, passage: str) -> Stance:
    parts = substance(passage)
    assents = bool(parts and _ASSENT.match(parts[0]) and outright(parts[0]) is None)
    if assents:
        parts = [part for part in (_ASSENT.sub("", parts[0], 1), *parts[1:]) if part]
    if len(parts) > 1 and _NO_SEEING.match(parts[0]):
        parts = parts[1:]
    for part in [*parts[:1], conclusion(passage), *parts[:0:-1]]:
        if (said := outright(part)) is not None:
            return Stance(said)
    if word := next(filter(None, map(_INSIDE.search, parts)), None):
        return Stance(word[word.lastindex or 0].lower() == "yes")
    if not parts:
        return Stance(True if assents else None)
    ending = filter(None, [conclusion(passage)])
    ranked = sorted([*ending, *parts], key=lambda part: _distance(question, part))
    if (said := _restated(question, ranked[0])) is not None:
        return Stance(said)
    if len(parts) == 1 and _gives_instance(question, parts[0]):
        return Stance(True)
    premise = ". ".join(part.rstrip(".!") for part in parts if part in ranked[:3] or part == parts[-1])
    leaning = _leaning(question, ranked[0])
    return Stance(None, in_full(question, premise), True if assents and leaning is None else leaning)


def _distance(question: Question, clause: str) -> tuple[int, ...]:
    """How many of the question's terms a clause lacks. Of two that have some, a denial or the very words win."""
    said = terms(clause)
    lacking = missing(question.terms, said)
    denies = len(lacking) < len(question.terms) and _denials(clause)
    return len(lacking), not denies, len(set(question.terms) - set(said))


def _denials(text: str) -> int:
    return len(NEGATION.findall(text)) + len(_ABSENT.findall(text))


def _restated(question: Question, clause: str) -> bool | None:
    """What a clause says that repeats the question's words, with or without a denial."""
    asked, said = question.terms, terms(clause)
    if not asked or missing(asked, said) or _denials(question.text) or has_opposite(asked, said):
        return None
    if denied := [piece for piece in re.split(r",| and | with ", clause) if _denials(piece)]:
        return False if _denials(denied[0]) == 1 and not missing(asked[-1:], terms(denied[0])) else None
    has_small_words = set(_TELLING.findall(question.text.lower())) <= set(_TELLING.findall(clause.lower()))
    is_in_order = [term for term in said if term in asked] == [term for term in asked if term in said]
    adds_little = len(said) <= len(asked) + 1 or question.asks(_EXISTS)
    return True if has_small_words and is_in_order and adds_little else None


def _leaning(question: Question, clause: str) -> bool | None:
    """How a person would take a clause that does not strictly settle the question."""
    said = terms(clause)
    denies = bool(_denials(clause) or _ONLY.search(clause))
    if has_opposite(question.terms, said):
        return denies  # "not rough", to "is it calm"
    if denies:
        return False
    if re.search(r"(?i)\b(?:may|might|could)\b", clause):
        return None
    lacking = missing(question.terms, said)
    if len(question.terms) > len(lacking) and (
        3 * len(lacking) <= len(question.terms) or question.terms[-1] not in lacking
    ):
        return True
    return True if said and question.asks(_EXISTS) and said[0].isdigit() else None


def _gives_instance(question: Question, clause: str) -> bool:
    """As "a dog" does, to "any pets?"."""
    if _denials(clause) or re.search(rf"(?i)\b(?:{AUXILIARY}|empty|i(?! see))\b|'", clause) or not terms(clause):
        return False
    # "Just the man" denies that there are others, and "only a bus" that there are cars. "Just a few" denies nothing.
    if re.search(r"(?i)\b(?:only|just)\b(?! (?:in|on|at|(?:a )?few|some|a little|a couple)\b)", clause):
        return question.asks("any(?:thing|one|body)") and not question.asks("other|else|besides")
    return question.asks(r"any\w*|(?:there|see) (?:\w+ )?(?:other|else)") and len(terms(clause)) <= 3

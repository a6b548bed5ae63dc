"""Whether an answer says yes or no, outright or by what it states."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from askew.english.meanings import Relation
from askew.grading.extraction import Answer
from askew.grading.findings import Finding, Odds, Pending, compared, quoted, unsure
from askew.grading.grades import Grade
from askew.grading.questions import AUXILIARY, Question
from askew.grading.refusals import substance
from askew.grading.sentences import NEGATION, conclusion
from askew.grading.statements import affirmation
from askew.grading.terms import missing, terms

_STRESS = r"(?:(?:almost|most|very|quite) )?(?:sure(?:ly)?|definitely|absolutely|certainly|of course|probably|likely|clearly|indeed|apparently|really|totally)"
_HEDGE = rf"(?:(?:but|so|and|actually|honestly|unfortunately|sadly|sorry|then|{_STRESS}|i(?:'d| would| will|'ll)?(?: have to)? (?:say|think|believe|guess|go with)|i'm afraid|(?:that|it)(?:'s| is| would be)(?: an?)?(?: \w+(?= (?:yes|no)\W*$))?)[,!]? )*"
_SUBJECT = r"(?:it|he|she|they|there|i|that|you|we)"
_STOP = r"(?=\s*(?:[^\w\s'-]|-\s|$))"
_YES = re.compile(
    rf"\W*{_HEDGE}(?:(?:yes+|yeah?|yep|yup|yah|affirmative)\b|(?:true|correct|right|you bet|y|so"
    rf"|(?:it )?(?:{_STRESS} )?(?:does )?(?:looks?|seems?|appears?) (?:like it|so|to be|that way)"
    rf"|{_SUBJECT} (?:{_STRESS} )?{AUXILIARY}(?: indeed)?|probably|likely|indeed|some|a few|a little|a bit|very){_STOP})",
    re.I,
)
_NO = re.compile(
    rf"\W*{_HEDGE}(?:(?:nope|nah)\b|no(?= (?:{_SUBJECT}|the|not|no|just|only|but|this)\b)"
    rf"|(?:no+|n|false|incorrect|negative|none|never|nothing|nobody|no one|0|zero|unlikely|not|i doubt it|no way"
    rf"|not (?:really|at all|quite|exactly|yet|here|likely|particularly|very|much|visibly|in this \w+|(?:that|from what|as far as) i can \w+)"
    rf"|i (?:do not|don't|dont) (?:think|believe) so|(?:it )?(?:doesn't|does not) (?:look|seem|appear) (?:like it|so|to be|that way)"
    rf"|{_SUBJECT}(?: {AUXILIARY}|'s|'re| ca)(?:n't| not)){_STOP})",
    re.I,
)
_ASSENT = re.compile(rf"\W*{_STRESS}(?: thing)?{_STOP}\W*", re.I)  # may be a yes, or only a courtesy
_ABSENT = re.compile(r"(?i)\b(?:without|lacks?|lacking|absent|missing|devoid|free of|zero|empty of)\b")
_EXISTS = r"any\w*|there|see|seen|visible|contain"
_SURE = 0.5


class Stance(NamedTuple):
    """What an answer says, or else the premise from which the network has to tell."""

    says: bool | None
    premise: str = ""
    otherwise: bool | None = None  # if the network finds the premise to say neither


def outright(text: str) -> bool | None:
    return False if _NO.match(text) else True if _YES.match(text) else None


def compare_yes_no(question: Question, answer: Answer, reference: Answer) -> Finding:
    given, wanted = stance(question, answer), stance(question, reference)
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
    return True if odds.entails > _SURE else False if odds.contradicts > _SURE else side.otherwise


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
    for part in [*parts[:1], conclusion(passage), *parts[:0:-1]]:
        if (said := outright(part)) is not None:
            return Stance(said)
    for part in parts:
        if word := re.search(r"(?i)(?:,|\b(?:is|say|so|be)) \"?(yes|no)\b\"?(?=[,.!]|$)", part):
            return Stance(word[1].lower() == "yes")
    if not parts:
        return Stance(True if assents else None)
    ranked = sorted(
        [*filter(None, [conclusion(passage)]), *parts], key=lambda part: len(missing(question.terms, terms(part)))
    )
    if (said := _restated(question, ranked[0])) is not None:
        return Stance(said)
    nearest = [part for part in parts if part in ranked[:3]]
    premise = ". ".join(part.rstrip(".!") for part in nearest)
    return Stance(
        None,
        _premise(question, premise),
        True if assents and not NEGATION.search(premise) else _leaning(question, ranked[0]),
    )


def _restated(question: Question, clause: str) -> bool | None:
    """What a clause says that repeats the question's words, with or without a denial."""
    asked, said = question.terms, terms(clause)
    if not asked or missing(asked, said) or NEGATION.search(question.text) or _ABSENT.search(question.text):
        return None
    denied = [piece for piece in re.split(r",| and | with ", clause) if NEGATION.search(piece) or _ABSENT.search(piece)]
    if not denied:
        # The same words may say something else in another order, or with another word such as "on" or "all".
        small = r"(?i)\b(?:on|off|in|out|up|down|under|over|above|below|behind|inside|outside|all|both|only|more|many|few|same|than)\b"
        core = re.sub(r"(?i)\bin (?:the|this) (?:image|photo\w*|picture)", "", question.text)
        has_all = {w.lower() for w in re.findall(small, core)} <= {w.lower() for w in re.findall(small, clause)}
        in_order = [term for term in said if term in asked] == [term for term in asked if term in said]
        is_tight = len(said) <= len(asked) + 1 or question.asks(_EXISTS)
        return True if has_all and in_order and is_tight and not _has_opposite(asked, said) else None
    negations = len(NEGATION.findall(denied[0])) + len(_ABSENT.findall(denied[0]))
    return (
        False
        if negations == 1 and not missing(asked[-1:], terms(denied[0])) and not _has_opposite(asked, said)
        else None
    )


def _has_opposite(asked: Sequence[str], said: Sequence[str]) -> bool:
    return any(Relation(a, b).opposite >= 0.2 for a in asked for b in said if b not in asked)


def _premise(question: Question, text: str) -> str:
    text = re.sub(r"(?i)^(?:but|however|so),? ", "", text.lower() if text.isupper() else text)
    text = re.sub(r"(?i)\bi (?:can(?:not|'t)|do(?: not|n't)) (?:see|spot|find) (?:any |an? )?", "there is no ", text)
    text = re.sub(r"(?i)\bi (?:can |do )?(only |just )?(?:see|spot) ", r"there is \1", text)
    return f"{text[:1].upper()}{text[1:]}."


def _leaning(question: Question, clause: str) -> bool | None:
    """How a person would take a clause that does not strictly settle the question."""
    if NEGATION.search(clause) or _ABSENT.search(clause) or re.search(r"(?i)\b(?:only|just|empty)\b", clause):
        return False
    said = terms(clause)
    if _has_opposite(question.terms, said):
        return False
    if question.terms and len(missing(question.terms, said)) <= len(question.terms) / 3:
        return True
    is_instance = question.asks(r"any\w*") and len(said) <= 3  # "Any pets?" "A dog."
    return True if said and (is_instance or (question.asks(_EXISTS) and said[0].isdigit())) else None

"""Comparing answers that name a thing, a place, a person or an action."""

import re
from collections.abc import Sequence

from askew.grading.extraction import Answer
from askew.grading.findings import SURE, Finding, Odds, Pending, compared, quoted, unsure
from askew.grading.focus import asks_for_setting, focus, in_common, is_chatty, new_terms, without_asides
from askew.grading.grades import Grade
from askew.grading.names import is_name, names_agree
from askew.grading.places import places_differ
from askew.grading.questions import Question
from askew.grading.refusals import substance
from askew.grading.sentences import NEGATION, affirmed, sentences
from askew.grading.statements import statement
from askew.grading.terms import (
    contains,
    has_opposite,
    has_synonym,
    is_idiom,
    is_kind_of,
    is_slip,
    missing,
    terms,
)

_NOTHING = re.compile(
    r"(?i)\b(?:nothing|none|nobody|no one|empty\W*$)|(?:n't|\bnot)\b.{0,30}\bany\w*"
    r"|\bthere(?:'s| is| are) no\b|^no\b(?!,)"
)
LONG = 15  # words; a reference of this length says more than its answer


def compare_phrases(question: Question, answer: Answer, reference: Answer) -> Finding:
    target, said = focus(question, reference), focus(question, answer)
    passage = answer.stated if answer.stated and said.split()[0] in answer.stated else answer.text
    is_denial = bool(NEGATION.search(target))
    parts = [part if is_denial else affirmed(part, question.text) for part in substance(passage) or [passage]]
    main = said if is_denial else affirmed(said, question.text)

    nothing = _says_nothing(question, answer), _says_nothing(question, reference)
    if is_denial and contains(passage, target):
        return _grade(True, target, target)
    if any(nothing):
        return _grade(all(nothing), sentences(passage)[0] if nothing[0] else said, target)
    if places_differ(main, target):
        return _grade(False, main, target)
    if not new_terms(question, target):  # such as "down", or a word of the question
        return _grade(_has_small_word(" ".join(parts), target), said, target)
    offered = [term for term in terms(main) if term in question.alternatives]
    if len(offered) > 1 and len(wanted := set(offered) & set(terms(target))) == 1:  # the first one named counts
        return _grade(offered[0] in wanted, main, target)
    if _has(question, main, target) and not is_denial:
        return _grade(True, main, target)
    mention = next((part for part in parts if _has(question, part, target) and not is_denial), None)
    if is_name(target) and len(target.split()) > 1 and (mention or contains(" ".join(parts), target)):
        return _grade(True, mention or target, target)
    if mention:
        return _mentioned(question, said, mention, target)
    if is_name(target) and (known := names_agree(question, " ".join(parts), target)) is not None:
        return _grade(known, said, target)
    is_wordy = len(reference.passages[0].split()) > 3 and any(is_chatty(x.passages[0]) for x in (answer, reference))
    if is_wordy and (common := in_common(question, answer, reference)):
        return Grade(True, f"Both say {quoted(common)}, and neither puts another thing in its place.")
    return _inferred(question, said, " ".join(parts), target, reference)


def _grade(agrees: bool, said: str, target: str) -> Grade:
    return compared(agrees, quoted(said), quoted(target))


def _has(question: Question, text: str, target: str) -> bool:
    """Whether the text has all that the target adds to the question, in the same or other words."""
    given, wanted = new_terms(question, text), new_terms(question, target)
    if has_opposite(wanted, given) or places_differ(text, target):
        return False
    if is_name(target) and len(wanted) > 1:  # the words of a name have no synonyms: "United Kingdom", "United States"
        has_terms = all(term in given or any(is_slip(word, term) for word in given) for term in wanted)
    else:
        has_terms = not missing(wanted, given)
    return has_terms or contains(text, target) or has_synonym(text, target)


def _has_small_word(text: str, target: str) -> bool:
    """The letter A and the month of May are not there in "it may be a dog"."""
    word = target.strip(' ."')
    if len(word) == 1 or word.lower() in ("may", "can", "will"):
        return bool(re.search(rf"(?i)(?<![\w']){re.escape(word)}(?![\w']| (?!and|on|in|of|is)[a-z])", text))
    return contains(re.sub(r"(?i)wards?\b", "", text), target)


def _mentioned(question: Question, said: str, mention: str, target: str) -> Finding:
    """The target is named, but not where the reply answers. That counts unless the answer there is another."""
    is_aside = not asks_for_setting(question) and not _has(question, without_asides(mention), target)
    is_alone = not missing(new_terms(question, mention), terms(target)) and not re.search(r"(?i)\bthere\b", mention)
    if is_alone and not is_aside:
        return _grade(True, mention, target)
    # To "what is he riding", a clause with "riding" answers, and one without it does not.
    verbs = terms(" ".join(re.findall(r"(?i)\b(?!doing)\w+ing\b", question.text)))
    is_off_topic = bool(verbs) and not missing(verbs, terms(said)) and bool(missing(verbs, terms(mention)))

    def decide(odds: Sequence[Odds]) -> Grade:
        alone, both = odds
        answers_otherwise = alone.contradicts > SURE and (is_off_topic or both.entails < SURE)
        if answers_otherwise or (is_aside and alone.entails < SURE):
            return _grade(False, said, target)
        return _grade(True, mention, target)

    first, claim = statement(question, said), statement(question, target)
    return Pending([(first, claim), (f"{first} {mention}", claim)], decide)


def _inferred(question: Question, said: str, whole: str, target: str, reference: Answer) -> Pending:
    """The reply lacks some of the target's words, so the network says whether it means the same."""
    given, wanted = new_terms(question, said), new_terms(question, target)
    lacking = missing(wanted, given)
    is_part = bool(given) and not missing(given, new_terms(question, " ".join(substance(reference.passages[0]))))
    # Some words cannot be spared: a number, a name, and the "table" of "table tennis".
    names = terms(" ".join(re.findall(r"(?<=\w )[A-Z]\w+|\d\w*|^[A-Z]\w+(?= [A-Z])", target)))
    is_strict = is_idiom(target) or bool(set(missing(names, terms(whole))) & set(lacking))
    is_close = len(lacking) < len(wanted) and not is_strict
    is_long = len(reference.passages[0].split()) >= LONG

    def decide(odds: Sequence[Odds]) -> Grade:
        forward, backward = odds
        if forward.entails > SURE or (is_part and asks_for_setting(question) and not is_strict):
            return _grade(True, said, target)
        if forward.contradicts > SURE and not (is_close and is_part and backward.entails > SURE):
            return _grade(False, said, target)
        if is_close and (is_part or wanted[-1] not in lacking or 2 * len(missing(wanted, terms(whole))) <= len(wanted)):
            return _grade(True, said, target)
        is_vaguer = any(is_kind_of(term, word) for term in wanted for word in given)
        if backward.entails > 0.9 and given and not is_vaguer and not is_strict:
            return _grade(True, said, target)
        if is_long:
            return unsure("The two say different things, and nothing in them clashes.")
        return _grade(False, said, target)

    premise, claim = statement(question, said), statement(question, target)
    return Pending([(premise, claim), (claim, premise)], decide)


def _says_nothing(question: Question, answer: Answer) -> bool:
    """Whether the answer is that there is no such thing. "No parking" is not, if the question is what a sign says."""
    first, *rest = substance(answer.passages[0]) or [""]
    denial = _NOTHING.search(first)
    if (
        denial is None
        or new_terms(question, first[: denial.start()])
        or re.search(r"(?i)\b(?:except|besides)\b", first)
    ):
        return False
    turns = bool(rest) and re.match(r"(?i)but|however", rest[0])
    return not turns and len(new_terms(question, first.partition(",")[0])) <= (not question.reads)

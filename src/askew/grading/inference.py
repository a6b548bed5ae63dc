"""What the entailment network is asked about two phrases, and what its answers come to."""

import re
from collections.abc import Sequence

from askew.english.meanings import Relation
from askew.grading.extraction import Answer
from askew.grading.findings import SURE, Finding, Odds, Pending, said_as, unsure
from askew.grading.focus import asks_for_setting, is_chatty, new_terms, without_asides
from askew.grading.grades import Grade
from askew.grading.matching import has_all
from askew.grading.questions import Question
from askew.grading.refusals import substance
from askew.grading.statements import statement
from askew.grading.terms import (
    is_idiom,
    is_kind_of,
    missing,
    terms,
)

LONG = 15  # words; a reference of this length says more than its answer


def unless_contradicted(question: Question, head: str, clause: str, target: str) -> Pending:
    """The clause has the target, but opens with another thing: "a cello, a relative of the violin"."""

    def decide(odds: Sequence[Odds]) -> Grade:
        return said_as(False, head, target) if odds[0].contradicts > SURE else said_as(True, clause, target)

    return Pending([(statement(question, head), statement(question, target))], decide)


def mentioned(question: Question, said: str, mention: str, target: str) -> Finding:
    """The target is named, but not where the reply answers. That counts unless the answer there is another."""
    is_aside = not asks_for_setting(question) and not has_all(question, without_asides(mention), target)
    is_alone = not missing(new_terms(question, mention), terms(target)) and not re.search(r"(?i)\bthere\b", mention)
    if is_alone and not is_aside:
        return said_as(True, mention, target)
    # To "what is he riding", a clause with "riding" answers, and one without it does not.
    verbs = terms(" ".join(re.findall(r"(?i)\b(?!doing|being)\w+ing\b|(?<=being )\w+", question.text)))
    is_off_topic = bool(verbs) and not missing(verbs, terms(said)) and bool(missing(verbs, terms(mention)))

    def decide(odds: Sequence[Odds]) -> Grade:
        alone, both = odds
        answers_otherwise = alone.contradicts > SURE and (is_off_topic or both.entails < SURE)
        if answers_otherwise or (is_aside and alone.entails < SURE):
            return said_as(False, said, target)
        return said_as(True, mention, target)

    first, claim = statement(question, said), statement(question, target)
    return Pending([(first, claim), (f"{first} {mention}", claim)], decide)


def inferred(question: Question, said: str, whole: str, target: str, reference: Answer) -> Pending:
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
            return said_as(True, said, target)
        if forward.contradicts > SURE and not (is_close and is_part and backward.entails > SURE):
            return said_as(False, said, target)
        if is_close and (is_part or wanted[-1] not in lacking or 2 * len(missing(wanted, terms(whole))) <= len(wanted)):
            return said_as(True, said, target)
        is_akin = any(Relation(word, term).similar or Relation(word, term).sibling for term in wanted for word in given)
        # The network lets a sentence imply any nonsense, so a stray word or small talk does not count.
        is_claim = (
            bool(missing(given, question.terms))
            and bool(re.match(r"(?i)(?:it|they|he|she|there|the)\b", said))
            and not is_chatty(said)
        )
        is_vaguer = any(is_kind_of(term, word) for term in wanted for word in given)
        if backward.entails > 0.9 and (is_akin or is_claim) and not (is_strict or is_vaguer):
            return said_as(True, said, target)
        if is_long:
            return unsure("The two say different things, and nothing in them clashes.")
        return said_as(False, said, target)

    premise, claim = statement(question, said), statement(question, target)
    return Pending([(premise, claim), (claim, premise)], decide)

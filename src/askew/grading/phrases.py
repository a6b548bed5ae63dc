"""Comparing answers that name a thing, a place, a person or an action."""

from askew.grading.extraction import Answer
from askew.grading.findings import Finding, quoted, said_as
from askew.grading.focus import bare_opening, before_relative, focus, in_common, is_chatty, new_terms, rival_opening
from askew.grading.grades import Grade
from askew.grading.inference import inferred, mentioned, unless_contradicted
from askew.grading.matching import has_all, has_small_word, says_nothing
from askew.grading.names import is_name, names_agree
from askew.grading.places import places_differ
from askew.grading.questions import Question
from askew.grading.refusals import substance
from askew.grading.rivals import against_rivals
from askew.grading.sentences import NEGATION, affirmed, sentences
from askew.grading.terms import (
    contains,
    missing,
    same_words,
    terms,
)


def compare_phrases(question: Question, answer: Answer, reference: Answer) -> Finding:
    """`said` and `target` are the clauses that answer, in the reply and in the reference."""
    said, target = focus(question, answer), focus(question, reference)
    passage = answer.stated if answer.stated and said.partition(" ")[0] in answer.stated else answer.text
    nothing = says_nothing(question, answer), says_nothing(question, reference)
    if same_words(said, target) or (NEGATION.search(target) and contains(passage, target)):  # "No parking"
        return said_as(True, target, target)
    if any(nothing):
        return said_as(all(nothing), sentences(passage)[0] if nothing[0] else said, target)
    parts = [affirmed(part, question.text) for part in substance(passage) or [passage]]
    head = before_relative(question, said)
    if head and has_all(question, said, target) and not has_all(question, head, target):
        rivals = {head: said_as(False, head, target)}
        return against_rivals(question, Answer(said, "", ()), target, said_as(True, said, target), rivals)
    return (
        (None if NEGATION.search(target) else _by_words(question, said, parts, target))
        or _by_kind(question, answer, reference, " ".join(parts))
        or inferred(question, said, " ".join(parts), target, reference)
    )


def _by_words(question: Question, said: str, parts: list[str], target: str) -> Finding | None:
    """None unless the reply has the target's words somewhere, or plainly has others in their place."""
    main, wanted = affirmed(said, question.text), new_terms(question, target)
    if places_differ(main, target):
        return said_as(False, main, target)
    if not wanted:  # such as "down", or a word of the question
        return said_as(has_small_word(" ".join(parts), target), said, target)
    offered = [term for term in terms(main) if term in question.alternatives]
    if len(offered) > 1 and len(set(offered) & set(wanted)) == 1:  # of "red or green", the first one named counts
        return said_as(offered[0] in wanted, main, target)
    if has_all(question, main, target):
        head = bare_opening(question, main) or rival_opening(question, main)
        if head and not is_name(target) and missing(wanted, terms(head)) == wanted:
            return unless_contradicted(question, head, main, target)
        return said_as(True, main, target)
    mention = next((part for part in parts if has_all(question, part, target)), None)
    if is_name(target) and " " in target and (mention or contains(" ".join(parts), target)):
        return said_as(True, mention or target, target)
    return mentioned(question, said, mention, target) if mention else None


def _by_kind(question: Question, answer: Answer, reference: Answer, whole: str) -> Grade | None:
    """The network is no help with text that is read out, with names, or with two wordy answers."""
    said, target = focus(question, answer), focus(question, reference)
    if question.reads and not is_chatty(reference.passages[0]):  # other words are another text, whatever they mean
        given, wanted = set(new_terms(question, said)), set(new_terms(question, target))
        is_most = given <= wanted and 0 < len(wanted) <= 2 * len(given)
        return said_as(is_most and bool(NEGATION.search(target)) == bool(NEGATION.search(said)), said, target)
    if is_name(target) and (known := names_agree(question, whole, target)) is not None:
        return said_as(known, said, target)
    is_wordy = len(reference.passages[0].split()) > 3 and any(is_chatty(x.passages[0]) for x in (answer, reference))
    if is_wordy and (common := in_common(question, answer, reference)):
        return Grade(True, f"Both say {quoted(common)}, and neither puts another thing in its place.")
    return None

"""A question behind a lead-in such as "could you tell me", and the way back."""

import re
from collections.abc import Iterator

from askew.english.parsing.questions import Question, parse_question
from askew.english.parsing.wh import wh_phrase_ends
from askew.english.parsing.words import BE, MODALS, QUESTION_WORDS, Phrase, has_any, lower, word_set
from askew.rewording.families.form.draft import Draft, question, request

# Not "can you tell" or "do you know", to which "no" can mean that one cannot.
_LEAD_IN = re.compile(r"(?:(?:can|could|would) you )?(?:please )?tell me|i (?:would like|want|need) to know")
_ACTIONS = word_set("do cook heat bake wash press click tap use take put choose select turn enter type add")
_STATES = word_set("look seem sound appear compare rank stand live work")


def lead_ins(asked: Question) -> Iterator[Draft]:
    statement = asked.statement()
    if statement is None or has_any(asked.subject + asked.rest, word_set("please")):
        return
    clause = [*(asked.wh or ["whether"]), *statement]
    if _asks_for_instructions(asked):
        clause = [*asked.wh, "to", *asked.rest]
    yield question("lead-in-could-you", "could you tell me", clause)
    yield request("lead-in-tell-me", "tell me", clause)
    yield request("lead-in-like-to-know", "I would like to know", clause)


def _asks_for_instructions(asked: Question) -> bool:
    """ "how do I open it" asks how to open it, but "how do I look" does not ask how to look."""
    if not asked.wh or lower(asked.wh) == "why" or f"{asked.verb.lower} {lower(asked.subject)}" != "do i":
        return False
    verb = asked.rest[0].lower
    return verb in _ACTIONS or (lower(asked.wh) in ("how", "where") and verb not in _STATES)


def direct(words: Phrase) -> Iterator[Draft]:
    """ "can you tell me what this is" as "what is this"."""
    for length in range(2, min(7, len(words) - 2)):
        if _LEAD_IN.fullmatch(lower(words[:length])) and (found := _inverted(words[length:])):
            yield question("direct-question", found)


def _inverted(clause: Phrase) -> Phrase | None:
    """The direct question whose statement is this clause."""
    is_yes_or_no = clause[0].lower in ("if", "whether")
    if not is_yes_or_no and clause[0].lower not in QUESTION_WORDS:
        return None
    for start in [1] if is_yes_or_no else reversed(wh_phrase_ends(clause)):
        wh, said = () if is_yes_or_no else clause[:start], clause[start:]
        verbs = [at for at, word in enumerate(said) if word.lower in BE | MODALS and not word.can_be("noun")]
        if len(verbs) != 1:
            continue
        subject, verb, rest = said[: verbs[0]], said[verbs[0]], said[verbs[0] + 1 :]
        words = (*wh, verb, *subject, *rest)
        if parse_question(words) == Question(wh, verb, subject, rest) and (subject or rest):
            return words
    return None

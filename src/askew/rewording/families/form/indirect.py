"""A question behind a lead-in such as "could you tell me", and the way back."""

import re
from collections.abc import Iterator, Sequence

from askew.english.language import is_english
from askew.english.lexicon import common_words
from askew.english.parsing.questions import Question, parse_question
from askew.english.parsing.wh import wh_phrase_ends
from askew.english.parsing.words import AUXILIARIES, BE, MODALS, QUESTION_WORDS, Phrase, Word, has_any, lower, word_set
from askew.rewording.families.form.draft import Draft, question, request
from askew.rewording.families.form.sentence import Sentence

# Not "can you tell" or "do you know", to which "no" can mean that one cannot.
_LEAD_IN = re.compile(r"(?:(?:can|could|would) you )?(?:please )?tell me|i (?:would like|want|need) to know")
_ACTIONS = word_set("do cook heat bake wash press click tap use take put choose select turn enter type add")
_BEFORE_WH = word_set("the this if using given assuming")
_LONG = 10  # words
_STATES = word_set("look seem sound appear compare rank stand live work")


def lead_ins(asked: Question) -> Iterator[Draft]:
    if clause := indirect_clause(asked):
        yield from behind_lead_ins(clause)


def indirect_clause(asked: Question) -> list[Word | str] | None:
    """ "whether it is wet", for "is it wet"."""
    statement = asked.statement()
    if statement is None or has_any(asked.subject + asked.rest, word_set("please")):
        return None
    if _asks_for_instructions(asked):
        return [*asked.wh, "to", *asked.rest]
    return [*(asked.wh or ["whether"]), *statement]


def unchanged_behind_lead_in(sentence: Sentence) -> Iterator[Draft]:
    """For a question that is beyond the grammar. After a colon it keeps its order, and so every reading."""
    words, first = sentence.words, sentence.words[0]
    asks_later = (first.can_be("preposition") or first.lower in _BEFORE_WH) and has_any(words, QUESTION_WORDS)
    asks = "?" in sentence.mark and (first.lower in AUXILIARIES | QUESTION_WORDS or asks_later)
    is_technical = any(word.can_be("name") or word.lower not in common_words() for word in words)
    is_hard = len(words) >= _LONG or (len(words) > 3 and is_technical)
    is_led_in = sentence.before.rstrip().endswith(":") or has_any(words, word_set("you tell please"))
    if asks and is_hard and not is_led_in and words[1].lower != "about" and is_english(sentence.original):
        yield question("lead-in-colon", "tell me:", sentence.original[0].lower() + sentence.original[1:])


def behind_lead_ins(clause: Sequence[Word | str]) -> Iterator[Draft]:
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

"""A sentence that is more than one plain question: two with "and", or one with its alternatives after a comma."""

from collections.abc import Iterator

from askew.english.parsing.phrases import is_noun_phrase
from askew.english.parsing.questions import parse_question
from askew.english.parsing.words import AUXILIARIES, QUESTION_WORDS, Phrase, has_any, lower, word_set
from askew.rewording.families.form.draft import Draft, question
from askew.rewording.families.form.indirect import behind_lead_ins, indirect_clause
from askew.rewording.families.form.requests import asks_the_listener

_LEANS_ON_THE_OTHER = word_set("and or not no other another else both neither something one ones it its")


def two_questions(words: Phrase) -> Iterator[Draft]:
    """ "what is it and is it ripe" as "tell me what it is and whether it is ripe"."""
    ands = [at for at, word in enumerate(words[:-1]) if word.lower == "and"]
    ands = [at for at in ands if words[at + 1].lower in AUXILIARIES | QUESTION_WORDS]
    if len(ands) != 1 or ands[0] < 3:
        return
    at = ands[0]
    first, second = parse_question(words[: at - (words[at - 1].text == ",")]), parse_question(words[at + 1 :])
    if not first or not second or asks_the_listener(first) or asks_the_listener(second):
        return
    # In "which bar is red and has the largest value", the second verb has no subject of its own.
    if not second.wh and not first.subject:
        return
    one, other = indirect_clause(first), indirect_clause(second)
    if one and other:
        yield from behind_lead_ins([*one, "and", *other])


def with_alternatives(words: Phrase) -> Iterator[Draft]:
    """ "which is larger, the cup or the bowl" as "which is larger, the bowl or the cup"."""
    commas = [at for at, word in enumerate(words) if word.text == ","]
    ors = [at for at, word in enumerate(words) if word.lower == "or"]
    if len(commas) != 1 or len(ors) != 1 or words[0].lower not in ("which", "who", "what"):
        return
    core, left, right = words[: commas[0]], words[commas[0] + 1 : ors[0]], words[ors[0] + 1 :]
    asked = parse_question(core)
    if not asked or not asked.rest or not left or not right or not is_noun_phrase(left) or not is_noun_phrase(right):
        return
    # "the red or the blue bar" and "red or blue bars" share a word between their halves.
    are_alike = len(left) == len(right) and (lower(left[:1]) == "the") == (lower(right[:1]) == "the")
    if are_alike and not has_any(left + right, _LEANS_ON_THE_OTHER):
        yield question("alternatives-swapped", core, ",", right, "or", left)
    if not asks_the_listener(asked) and (clause := indirect_clause(asked)):
        yield from behind_lead_ins([*clause, *words[commas[0] :]])

"""The parts of a direct question."""

from dataclasses import dataclass
from itertools import pairwise

from askew.english.forms import inflect
from askew.english.parsing.clauses import (
    split_clause,
    without_adverbs,
)
from askew.english.parsing.wh import split_wh_question
from askew.english.parsing.words import (
    AUXILIARIES,
    BE,
    DO,
    PERSONAL,
    QUESTION_WORDS,
    SUBORDINATORS,
    Phrase,
    Word,
    has_any,
    share,
    word_set,
)


@dataclass(frozen=True)
class Question:
    """ "what color | is | the man | wearing". Any part but the verb may be empty.

    A yes-or-no question has no `wh`. Where `wh` is itself the subject ("who | is | | running"), `subject` is empty.
    """

    wh: Phrase
    verb: Word
    subject: Phrase
    rest: Phrase

    def statement(self) -> list[Word | str] | None:
        """All but `wh`, in the order of a statement: "the man is wearing", and "it has" for "does it have"."""
        if not self.subject or self.verb.lower not in DO:
            return [*self.subject, self.verb, *self.rest]
        if self.verb.lower == "do":
            return [*self.subject, *self.rest]
        verb, *after = without_adverbs(self.rest)
        for at, word in enumerate(after[:-1]):
            if word.lower in ("and", "or") and share(without_adverbs(tuple(after[at + 1 :]))[0].lower, "VERB") > 0.3:
                return None  # a second verb would need the ending too
        inflected = inflect(verb.lower, "VERB", "VBZ" if self.verb.lower == "does" else "VBD")
        adverbs = self.rest[: -len(after) - 1]
        return [*self.subject, *adverbs, inflected, *after] if inflected and verb.lower != "be" else None


def parse_question(words: Phrase) -> Question | None:
    """None for anything but one plain question with one reading."""
    if len(words) < 2 or not all(word.kinds or word.lower.isalpha() for word in words):
        return None
    if has_any(words, word_set("not no never")) and words[0].lower not in QUESTION_WORDS:
        return None  # a yes to a negative question can mean either
    if has_any(words, word_set("NOT Not EXCEPT AND OR")):
        return None  # stressed with capitals, these would pass for names
    if words[0].lower in AUXILIARIES:
        clause = split_clause(words[0].lower, words[1:])
        question = clause and Question((), words[0], *clause)
    else:
        parts = split_wh_question(words)
        question = parts and Question(*parts)
    if (
        not question
        or _joins_questions(question.subject + question.rest)
        or _has_stray_verb(question.rest)
        or _means_does(question)
    ):
        return None
    return question


def _joins_questions(words: Phrase) -> bool:
    """Whether a second question follows, as in "is it red or is it blue"."""
    for before, word in pairwise(words):
        is_verb = word.lower in AUXILIARIES and not word.can_be("noun")
        if before.lower in ("and", "or", "so", "but") and (is_verb or word.lower in QUESTION_WORDS):
            return True
        if before.lower in AUXILIARIES - {"have", "can"} and word.lower in PERSONAL - {"it"} | {"there"}:
            return True
    return False


def _means_does(asked: Question) -> bool:
    """Whether "is" stands before a bare verb, as when "what's it say" is spelled out."""
    if asked.verb.lower not in BE:
        return False
    word = asked.rest[0] if asked.rest else asked.subject[-1]
    follows_subject = bool(asked.rest) or (len(asked.subject) > 2 and asked.subject[-2].can_be("noun"))
    is_bare_verb = word.can_be("verb") and not word.can_be("adjective", "participle", "preposition")
    return follows_subject and is_bare_verb and share(word.lower, "VERB") > 0.7


def _has_stray_verb(rest: Phrase) -> bool:
    """Whether an auxiliary has no clause to belong to, as in "are they are leafy"."""
    openers = SUBORDINATORS | PERSONAL | {"that", "like"}
    verbs = (at for at, word in enumerate(rest) if word.lower in AUXILIARIES and not word.can_be("noun", "verb"))
    return any(not has_any(rest[:at], openers) for at in verbs)

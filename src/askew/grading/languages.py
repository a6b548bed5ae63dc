"""Finding the rounds that are not in English, which is the only language that the built-in judges read."""

import re
from collections.abc import Sequence

from askew.core.dialog import Round, Turn
from askew.english import wordnet
from askew.english.forms import lemmas
from askew.english.stop_words import STOP_WORDS
from askew.grading.questions import read_question

NAMED = 3  # rounds in the warning
_NOT_ENGLISH = "do not seem to be in English"
_QUOTED = re.compile(r'["“„«「][^"“”«»「」]*["“”»」]')
# Small words of German, Spanish, French, Italian, Portuguese and Dutch that English text hardly has.
_FOREIGN = frozenset(
    "der die das dem ein eine einen ist sind gibt es wie viele welche welcher wer wo auf im und ja nein nicht "
    "el la de en los las una unos que qué cuál cuántos cuántas dónde está están hay del sí "
    "le les une est sont quel quelle combien il dans sur du des où oui "
    "che cosa quanti quante sono è di della nella um uma qual quantos há não "
    "het een zijn hoeveel wat welke".split()
)


def language_warning(rounds: Sequence[Round], judge: str | None) -> str | None:
    """For the run's notes, if a built-in judge is to grade written answers to rounds that it cannot read."""
    if judge not in ("default", "rule"):
        return None
    foreign = [r for r in rounds if _is_foreign_turn(r.turn)]
    if not foreign:
        return None
    named = "; ".join(map(str, foreign[:NAMED])) + (f"; and {len(foreign) - NAMED:,} more" * (len(foreign) > NAMED))
    return (
        f"{len(foreign):,} of {len(rounds):,} rounds {_NOT_ENGLISH} ({named}). The judge reads only "
        "English, so its verdicts on them cannot be trusted. Give a model that reads their language as the judge: "
        "--judge openai:NAME or --judge hf:NAME."
    )


def is_language_warning(note: str) -> bool:
    return _NOT_ENGLISH in note


def _is_foreign_turn(turn: Turn) -> bool:
    """A short answer may be a name, and what a sign says may be in any language."""
    answer = "" if read_question(turn.question).reads else next(iter(turn.answers), "")
    is_long = len(answer.split()) > 4 or len(answer) > 10 * len(answer.split())
    return is_foreign(turn.question) or (is_long and is_foreign(answer, names=False))


def is_foreign(text: str, *, names: bool = True) -> bool:
    """Whether more of its words speak for another language than for English. Without `names`, capitals hide a word."""
    text = _QUOTED.sub(" ", text[:1000])
    words = [word.lower() for word in re.findall(r"[^\W\d_]{2,}", text) if names or not word[0].isupper()]
    if sum(not word.isascii() and max(word) > "\u036f" for word in words) > sum(w in STOP_WORDS for w in words):
        return True  # another script
    if re.match(r"(?i)\W*(?:what|which|who|where|when|why|how)\b", text):
        return False
    english = sum(word not in _FOREIGN and _is_english(word) for word in words)
    marked = sum(word in _FOREIGN or not word.isascii() for word in words)
    small = sum(word in STOP_WORDS for word in words)
    if marked > small and (marked > 2 or 2 * english <= len(words)):
        return True
    return len(words) > 3 and not small and 3 * english < len(words)


def _is_english(word: str) -> bool:
    return word in STOP_WORDS or bool(lemmas(word) or wordnet.senses(word))

"""Comparing proper names, which no network of this size knows: people, places, titles and brands."""

import re

from askew.english.stop_words import STOP_WORDS
from askew.grading.terms import missing, spelled, terms


def is_name(text: str) -> bool:
    """Whether every content word has a capital. A single word may only be the start of a sentence."""
    words = [word for word in re.findall(r"[^\W\d_][\w'.-]*", text) if word.lower() not in STOP_WORDS]
    return bool(words) and all(word[0].isupper() for word in words) and (len(words) > 1 or not text.endswith("."))


def names_agree(text: str, name: str) -> bool | None:
    """For a text that lacks the name in full. None if it has some of it, and no rule is sure."""
    wanted = [word for word in spelled(name) if word not in STOP_WORDS and (len(word) > 1 or word.isdigit())]
    runs = re.findall(r"\b[A-ZÀ-Þ][\w'.-]*(?: (?:(?:of|de|van|von|the|and) )?[A-ZÀ-Þ][\w'.-]*)*", text)
    for run in runs:
        said = [word for word in spelled(run) if word not in STOP_WORDS]
        if _abbreviates(said, wanted) or _abbreviates(wanted, said):
            return True
        full = [word for word in said if len(word) > 1]
        if len(wanted) > 1 and full and not missing(wanted[-1:], full[-1:]):
            # A surname alone, or with fewer given names, or with a short form of the first.
            if not missing(full, wanted) or full[0][:3] == wanted[0][:3]:
                return True
    is_common = len(wanted) == 1 and not runs[1:]
    return None if is_common or len(missing(terms(name), terms(text))) < len(terms(name)) else False


def _abbreviates(short: list[str], long: list[str]) -> bool:
    initials = "".join(word[0] for word in long)
    return len(short) == 1 and len(initials) > 1 and short[0] in (initials, initials + "a")

"""Protected text in a rewording, and the user's own terms."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from askew.core.errors import InputError
from askew.core.text import Rewording
from askew.english.protected import asking_sentence, protected_spans
from askew.storage.files import checked_text, lines

__all__ = ["asking_sentence", "keeps_protected", "protected_spans", "read_terms"]


def keeps_protected(rewording: Rewording, terms: Sequence[str] = ()) -> bool:
    """Whether each protected stretch is still there, letter for letter. It may have moved."""
    spans = protected_spans(rewording.original.text, terms)
    if not any(rewording.touches(span.start, span.end) for span in spans):
        return True
    edited = rewording.text
    return all(edited.count(text) >= count for text, count in Counter(span.text for span in spans).items())


def read_terms(path: Path | None) -> tuple[str, ...]:
    """A file of one term a line."""
    if path is None:
        return ()
    terms = [checked_text(line, f"{path}, line {number}") for number, line in lines(path)]
    if not terms or any("\0" in term for term in terms):
        raise InputError(f"{path}: should be a text file with a term to protect on each line")
    return tuple(dict.fromkeys(normalize("NFC", term) for term in terms))

"""Whether a question is in English."""

import re

from askew.english.lexicon import common_words, is_word
from askew.english.sentences import QUOTED, asking_sentence
from askew.english.stop_words import STOP_WORDS

_FOREIGN_WORDS = (
    "que qué quel quelle quels qui quoi est une les des du dans sur combien où il ce cette sont avec ça",  # French
    "el los las una es esta está esto hay cuántos cuál quién cómo dónde de la en qual quantos isso uma é",  # Iberian
    "che cosa quanti questo questa di della è sono dove chi quale",  # Italian
    "ist das der ein eine wie viele welche wo wer sind gibt auf dem und nicht",  # German
    "het een wat welke hoeveel dit zijn er waar vad är det hva hvad hvor mange",  # Dutch and Nordic
    "jest czy ile jaki je apa ini yang berapa ada bu ne mi kaç nedir",  # Slavic, Indonesian and Turkish
)
_FOREIGN = frozenset(" ".join(_FOREIGN_WORDS).split())
# Too short to speak for English, since other languages have them too.
_SHARED = frozenset("a i an am as do he in is me no so to ca wo ai on was also has will".split())
_END_OF_LATIN = "\u024f"
_GREEK_SYMBOL = re.compile("[\u0391-\u03c9]")


def is_english(text: str) -> bool:
    """Judged by the sentence that asks, without its quotations. A short fragment has the benefit of the doubt."""
    found = re.findall(r"(?<!['’\w])[^\W\d_]++(?!\d)", QUOTED.sub(" ", asking_sentence(text).text))
    lowered = [word.lower() for word in found]
    english = sum(word in STOP_WORDS and word not in _SHARED for word in lowered)
    other_script = sum(max(word) > _END_OF_LATIN and not _GREEK_SYMBOL.fullmatch(word) for word in found)
    foreign = other_script + sum(word in _FOREIGN for word in lowered)
    if english >= max(1, foreign):
        return True
    # A word with a capital may be a name, which says nothing of the language.
    plain = [word.lower() for at, word in enumerate(found) if at == 0 or not word.istitle()]
    uncommon = [word for word in plain if word not in common_words()]
    if other_script or (foreign and uncommon):
        return False
    unknown = [word for word in uncommon if not is_word(word) and not _GREEK_SYMBOL.fullmatch(word)]
    return 2 * len(unknown) <= len(plain) or len(unknown) < (3 if "".join(unknown).isascii() else 2)

"""What sort of thing a noun names, by WordNet."""

from functools import lru_cache

from askew.english.parsing.phrases import head
from askew.english.parsing.words import INDEFINITE, Phrase, lower, word_set
from askew.english.wordnet import sense, senses

_VISIBLE_KINDS = word_set("artifact organism") | {"natural object", "geological formation", "body of water"}
_VISIBLE = word_set("people cloud clouds sky sun grass snow water smoke writing text sign signs logo logos graffiti")
# WordNet takes these for objects, but they are mostly asked about in another sense, or cannot be seen.
_INVISIBLE = word_set(
    "way room space drug drugs medicine medication virus viruses bacteria germs winner charge match system product "
    "products ingredient ingredients effect service network cure remedy vaccine substitute source stock"
)


@lru_cache(maxsize=50_000)
def _is_under(number: int, kinds: frozenset[str]) -> bool:
    found = sense(number)
    return found.words[0] in kinds or any(_is_under(broader, kinds) for broader in found.broader)


def share_under(phrase: Phrase, kinds: frozenset[str]) -> float:
    """How many of the uses of the phrase's noun name one of these kinds of thing."""
    at = phrase.index(head(phrase))
    found = senses(lower(phrase[max(at - 1, 0) : at + 1]), "NOUN") or senses(phrase[at].lower, "NOUN")
    return sum(weight for number, weight in found.items() if _is_under(number, kinds))


def is_visible(phrase: Phrase) -> bool:
    """Whether the phrase names something that a photo would show if it were there."""
    noun = head(phrase)
    if noun.lower in ("lot", "lots") and noun is not phrase[-1]:
        return is_visible(phrase[phrase.index(noun) + 2 :])
    if noun.lower in _INVISIBLE or noun.can_be("name"):
        return False
    is_person = noun.lower in INDEFINITE and not noun.lower.endswith("thing")
    return is_person or noun.lower in _VISIBLE or share_under(phrase, _VISIBLE_KINDS) >= 0.7

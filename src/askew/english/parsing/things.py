"""What sort of thing a noun names, by WordNet."""

from functools import lru_cache

from askew.english.parsing.phrases import head, plural
from askew.english.parsing.words import INDEFINITE, Phrase, dictionary_form, lower, word_set
from askew.english.wordnet import sense, senses

_VISIBLE_KINDS = word_set("artifact organism") | {"natural object", "geological formation", "body of water"}
_ABSTRACT_KINDS = word_set("attribute measure relation communication cognition act")
_PORTIONS = word_set("piece part bit pile row set line patch spot slice cup bowl glass sign picture image")
_VISIBLE = word_set("people cloud clouds sky sun grass snow water smoke writing text sign signs logo logos graffiti")
# WordNet takes these for objects, but they are mostly asked about in another sense, or cannot be seen.
_INVISIBLE = word_set(
    "way room space drug drugs medicine medication virus viruses bacteria germs winner charge match system product "
    "products ingredient ingredients effect service network cure remedy vaccine substitute source stock"
)


_FACTS = word_set(
    "name names title color colors colour colours size shape brand flavor flavour number date time price cost total "
    "value values amount percentage percent ratio rate average mean median sum difference age height weight length "
    "width depth area volume temperature address location position purpose function meaning score balance dosage dose "
    "instructions directions ingredients diagnosis population count distance speed year share revenue profit range "
    "maximum minimum slope angle radius diameter perimeter mass code model make breed gender status subject topic "
    "author deadline quantity unit units result reason cause answer trend rating version frequency proportion pattern "
    "level measure capital probability force pressure density concentration voltage resistance duration fee discount "
    "income salary budget gap margin type kind category orientation direction scale rank role term heading headline "
    "dimensions modality magnitude coordinates circumference equation formula wavelength "
    "velocity acceleration sex expansion prognosis etiology severity %"
)
_PRONOUN_FOR = {
    **dict.fromkeys(word_set("man boy guy gentleman father dad king groom"), "he"),
    **dict.fromkeys(word_set("woman girl lady mother mom queen bride"), "she"),
}


@lru_cache(maxsize=50_000)
def _is_under(number: int, kinds: frozenset[str]) -> bool:
    found = sense(number)
    return found.words[0] in kinds or any(_is_under(broader, kinds) for broader in found.broader)


def share_under(phrase: Phrase, kinds: frozenset[str]) -> float:
    """How many of the uses of the phrase's noun name one of these kinds of thing."""
    at = phrase.index(head(phrase))
    compound = senses(lower(phrase[at - 1 : at + 1]), "NOUN") if at else {}
    found = compound or senses(dictionary_form(phrase[at].lower), "NOUN")
    return sum(weight for number, weight in found.items() if _is_under(number, kinds))


def is_visible(phrase: Phrase) -> bool:
    """Whether the phrase names something that a photo would show if it were there."""
    noun = head(phrase)
    if noun.lower in ("lot", "lots") and noun is not phrase[-1]:
        return is_visible(phrase[phrase.index(noun) + 2 :])
    if noun.lower in _INVISIBLE or noun.can_be("name"):
        return False
    is_somebody = noun.lower in INDEFINITE and not noun.lower.endswith("thing")
    return is_somebody or noun.lower in _VISIBLE or share_under(phrase, _VISIBLE_KINDS) >= 0.7


def is_fact(phrase: Phrase) -> bool:
    """Whether the phrase names what can be told: "the price" does, and "the box" does not."""
    return head(phrase).lower.strip("'\"\u2018’“”") in _FACTS


def is_abstract(phrase: Phrase) -> bool:
    """Whether the phrase's noun mostly names a quality, an amount, a message, an idea or an action."""
    return head(phrase).lower not in _PORTIONS and share_under(phrase, _ABSTRACT_KINDS) >= 0.6


def is_person(phrase: Phrase) -> bool:
    noun = head(phrase).lower
    is_new_doer = not senses(noun) and noun.endswith(("er", "ers", "ist", "ists", "or", "man"))
    return is_new_doer or noun in ("people", "person", "one") or share_under(phrase, word_set("person")) >= 0.25


def pronoun(phrase: Phrase) -> str | None:
    """None for a person whose gender is not said, and wherever the number is not sure."""
    is_plural = plural(phrase)
    if is_plural is not False:
        return "they" if is_plural else None
    if head(phrase).lower in word_set("couple family group crowd team pair audience staff rest"):
        return None
    return _PRONOUN_FOR.get(head(phrase).lower, None if is_person(phrase) or head(phrase).can_be("name") else "it")

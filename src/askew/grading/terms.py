"""The content words of a text, and when one word stands for another."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from askew.english import wordnet
from askew.english.forms import lemmas
from askew.english.meanings import COLOURS, Relation
from askew.english.stop_words import STOP_WORDS
from askew.english.variants import plain_spelling, regional_words

# Words with which a reply frames its answer, and which are no part of it.
_FRAMING = frozenset(
    """
    look appear seem think believe guess see say tell show depict suggest indicate notice observe examine analyze
    image photo photograph picture scene question answer response ask provide conclusion conclude assessment
    maybe perhaps probably possibly likely really mostly approximately clearly actually currently sure certainly
    definitely absolutely course confident certain fairly closely carefully careful honestly simply basically
    completely entirely totally
    color kind type sort one total visible visual please d m s t re ve ll
    """.split()
)
_CONCRETE = ("artifact", "organism", "food", "material", "body part", "geological formation", "sport", "produce")
_SYNONYM = 0.3  # how much of their use two words must share
_USUAL = 0.15  # the least share of a word's uses at which a sense counts
_STEPS = 9  # from a narrower word up to a broader one


@lru_cache(maxsize=4096)
def spelled(text: str) -> tuple[str, ...]:
    """Every word in one spelling: in lower case, American, without accents, and with small numbers in digits."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    bare = re.sub(r"(?<=\b[a-z])\.(?=[a-z]\b)|(?<=\d),(?=\d{3})|'s\b", "", bare).replace("n't", " not")
    bare = re.sub(r"'(?:re|m)\b", " are", bare)
    return tuple(plain_spelling(word) for word in re.findall(r"\d+(?:\.\d+)+|[^\W_]+", bare))


@lru_cache(maxsize=50_000)
def lemma(word: str) -> str:
    bases = [base for kind in ("NOUN", "VERB") for base in lemmas(word).get(kind, ())]
    # The first of the shortest wins. So "sank" is "sink", but "rose", which is a noun too, stays.
    return min([word, *bases] if "NOUN" in lemmas(word) else [*bases, word], key=len)


def terms(text: str) -> list[str]:
    content = (word for word in spelled(text) if word not in STOP_WORDS)
    return list(dict.fromkeys(lemma(word) for word in content if lemma(word) not in _FRAMING or word == "looking"))


def same_words(one: str, other: str) -> bool:
    def bare(text: str) -> list[str]:
        return [
            word
            for word in re.findall(r"-(?=[$€£\d])|(?<!\w)\.(?=\d)|\d[\d.,:/]*\d|\w+|[$€£%]", text.casefold())
            if word != "the"
        ]

    return bare(one) == bare(other) != []


def contains(text: str, phrase: str) -> bool:
    """Whether the phrase stands in the text as whole words, wherever its spaces fall: "skate board", "skateboard"."""
    wanted = [word for word in spelled(phrase) if word not in ("a", "an", "the")] or list(spelled(phrase))
    said = [word for word in spelled(text) if word not in ("a", "an", "the") or word in wanted]
    for form in (str, lemma):
        letters = re.findall(r"[\d.]+|\D", " ".join(map(form, wanted)))
        pattern = " ?".join(re.escape(letter) for letter in letters if letter != " ")
        if pattern and re.search(rf"(?<!\S){pattern}(?!\S)", " ".join(map(form, said))):
            return True
    return False


def missing(wanted: Iterable[str], given: Iterable[str]) -> list[str]:
    """The wanted terms for which no given one stands."""
    given = list(given)
    return [term for term in wanted if term not in given and not any(stands_for(other, term) for other in given)]


@lru_cache(maxsize=200_000)
def stands_for(word: str, wanted: str) -> bool:
    """Whether the word is the wanted one, a synonym, a slip of the pen for it, or a kind of it, as poodle is of dog."""
    if word == wanted or wanted in regional_words(word) or wanted + "time" == word or word + "time" == wanted:
        return True
    if not (word.isalpha() and wanted.isalpha()):
        return False
    own, theirs = wordnet.senses(word), wordnet.senses(wanted)
    if not (own and theirs):
        return is_slip(word, wanted) or _is_of_place(word, wanted) or _is_of_place(wanted, word)
    if sum((share * theirs.get(number, 0)) ** 0.5 for number, share in own.items()) >= _SYNONYM:
        return True
    return is_kind_of(word, wanted) or _same_stem(word, wanted)


def is_slip(word: str, other: str) -> bool:
    shorter = min(len(word), len(other)) * (word + other).isalpha()
    if shorter > 3 and word[0] == other[0] and sorted(word) == sorted(other):
        return True
    return shorter > 4 and SequenceMatcher(None, word, other).ratio() >= 0.82


def _is_of_place(word: str, place: str) -> bool:
    """As "Italian" is of Italy."""
    return len(place) > 4 and word.removeprefix(place.rstrip("aeoy")) in ("an", "ian", "ese")


def _same_stem(word: str, other: str) -> bool:
    """As "wood" and "wooden", or "rain" and "rainy"."""
    short, long = sorted((word, other), key=len)
    ending = rf"{short.removesuffix('e')}e?{short[-1]}?(?:y|en|s|ing|al|ic|n|an|ian)"
    return len(short) > 2 and bool(re.fullmatch(ending, long)) and (len(short) > 3 or long.endswith(short[-1] + "y"))


def has_synonym(text: str, phrase: str) -> bool:
    """For names of two words, which single terms miss: "ping pong" for "table tennis"."""
    wanted = " ".join(word for word in spelled(phrase) if word not in ("a", "an", "the"))
    words, senses = spelled(text), _usual(wanted)
    pairs = [joint.join(pair) for pair in pairwise(words) for joint in " -"]
    names = [*pairs, *(words if " " in wanted else ())] if senses else []
    return any(senses & _usual(name) or is_kind_of(name, wanted) for name in names if name not in wanted.split()[:-1])


def is_idiom(phrase: str) -> bool:
    """Whether two words name something that is no kind of the second, as a hot dog is no dog."""
    words = [word for word in spelled(phrase) if word not in STOP_WORDS]
    name = " ".join(words)
    return (
        len(words) == 2 and bool(_usual(name)) and not (is_kind_of(name, words[1]) or _usual(name) & _usual(words[1]))
    )


def has_opposite(wanted: Sequence[str], given: Sequence[str]) -> bool:
    return any(_opposed(a, b) for a in wanted if a not in given for b in given if b not in wanted)


@lru_cache(maxsize=200_000)
def _opposed(word: str, other: str) -> bool:
    return Relation(word, other).opposite >= 0.2


def is_kind_of(word: str, broader: str) -> bool:
    return not _broader(word).isdisjoint(_usual(broader))


def is_concrete(word: str) -> bool:
    """Whether the word names something that a photo can show, or is one that no dictionary has, such as a brand."""
    return not wordnet.senses(word) or word in COLOURS or any(is_kind_of(word, kind) for kind in _CONCRETE)


def _usual(word: str) -> set[int]:
    return {number for number, share in wordnet.senses(word, "NOUN").items() if share >= _USUAL}


@lru_cache(maxsize=50_000)
def _broader(word: str) -> frozenset[int]:
    found: set[int] = set()
    level = _usual(word)
    for _ in range(_STEPS):
        level = {parent for number in level for parent in wordnet.sense(number).broader}
        found |= level
    return frozenset(found)

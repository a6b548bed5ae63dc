"""The content words that one side of a rewrite has and the other lacks."""

from askew.english import wordnet
from askew.english.synonyms import are_synonyms
from askew.english.variants import plain_spelling
from askew.validity.gist import Gist, base

# With one of these nouns, "what" asks what the question word does.
ASKED_FOR = {
    "where": "place location position spot".split(),
    "when": "time date day year".split(),
    "why": "reason cause purpose".split(),
    "who": "person people name company".split(),
    "how": "way manner method label description".split(),
    "how many": "number count total".split(),
    "how much": "amount quantity total".split(),
}
# "How" with the first word asks for the second.
MEASURES = dict(
    pair.split(":")
    for pair in "old:age big:size large:size tall:height high:height long:length wide:width deep:depth heavy:weight "
    "weigh:weight fast:speed far:distance hot:temperature cost:price".split()
)
# Words that join others or stand in for them. They may come and go, though one may also replace a word that matters.
_LINKS = frozenset(
    """
    show display depict feature contain content include carry apply belong use make take put name call one place
    activity event material weather level setting total exist engage identify describe view overall specific read
    """.split()
)
_ENDINGS = (
    "",
    "y",
    "ly",
    "al",
    "en",
    "ion",
    "tion",
    "ation",
    "ature",
    "ant",
    "ent",
    "ment",
    "ance",
    "ence",
    "ing",
    "ed",
)


def lacking(one: Gist, other: Gist) -> list[str]:
    """The content words of `one` that `other` has in no form."""
    named = {noun for asked in other.asks for noun in ASKED_FOR.get(asked, ())} if one.asks == {"what"} else set()
    theirs = {*other.content, *_compounds(other)}
    in_compounds = {word for whole, pair in _compounds(one).items() if whole in other.content for word in pair}
    return [
        word
        for word in dict.fromkeys(one.content)
        if base(word) not in named and word not in in_compounds and not any(same(word, each) for each in theirs)
    ]


def without_links(words: list[str]) -> list[str]:
    return [word for word in words if base(word) not in _LINKS and word not in _LINKS]


def _compounds(gist: Gist) -> dict[str, tuple[str, str]]:
    """Neighbours written as one word, as "hand written" may be."""
    return {plain_spelling(a + b): (a, b) for a, b in zip(gist.content, gist.content[1:], strict=False)}


def same(word: str, other: str) -> bool:
    """Forms of one word, a word and one derived from it, or everyday synonyms."""
    a, b = sorted((base(word), base(other)), key=len)
    if a == b or MEASURES.get(a) == b or MEASURES.get(b) == a or are_synonyms(word, other) or are_synonyms(other, word):
        return True
    stems = (a, a.removesuffix("e"), a + a[-1]) if len(a) > 2 and wordnet.senses(a) else ()
    return any(b == stem + ending for stem in stems for ending in _ENDINGS)

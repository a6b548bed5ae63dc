"""How two words' meanings stand to each other."""

import math

from askew.english import wordnet
from askew.english.variants import NUMBER_WORDS, plain_spelling

COLOURS = frozenset(
    "black white gray red orange yellow green blue purple pink brown tan beige cream gold silver maroon navy teal "
    "turquoise violet burgundy ivory".split()
)
_COUNTS = frozenset(["hundred", "thousand", "dozen", "thirty", "forty", "fifty", *NUMBER_WORDS])


def is_colour(word: str) -> bool:
    return plain_spelling(word) in COLOURS


def is_number(word: str) -> bool:
    return word[:1].isdecimal() or word in _COUNTS


def _overlap(a: dict[int, float], b: dict[int, float]) -> float:
    return min(1.0, sum(math.sqrt(share * b[number]) for number, share in a.items() if number in b))


def _step(senses: dict[int, float], relation: str) -> dict[int, float]:
    reached: dict[int, float] = {}
    for number, share in senses.items():
        for other in getattr(wordnet.sense(number), relation):
            reached[other] = reached.get(other, 0) + share
    return reached


class Relation:
    """Each strength runs from 0 to 1, and is high only if it holds between usual senses of both words."""

    def __init__(self, word: str, other: str, kind: str | None = None) -> None:
        own, theirs = wordnet.senses(word, kind), wordnet.senses(other, kind)
        own_parents, their_parents = _step(own, "broader"), _step(theirs, "broader")
        own_near, their_near = _step(own, "similar"), _step(theirs, "similar")
        self.synonym = _overlap(own, theirs)
        self.similar = max(_overlap(own_near, theirs), _overlap(own_near, their_near))
        # An adjective with an opposite heads a cluster, whose other members are stronger or more special.
        heads = {number: share for number, share in own.items() if wordnet.sense(number).opposite}
        self.stronger = _overlap(_step(heads, "similar"), theirs)
        self.broader = max(_overlap(own_parents, theirs), _overlap(_step(own_parents, "broader"), theirs) / 2)
        self.narrower = max(_overlap(own, their_parents), _overlap(own, _step(their_parents, "broader")) / 2)
        self.sibling = max(0.0, _overlap(own_parents, their_parents) - self.synonym)
        self.opposite = _overlap(_step(own_near | own, "opposite"), their_near | theirs)

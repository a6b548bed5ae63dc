"""Ten answers by crowd workers, as in VQA (Antol et al. 2015): its normalisation, and its accuracy."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

CROWD = 10
ENOUGH = 3  # an answer that this many gave is fully right
_MARKS = ';/[]"{}()=+\\_-><@`,?!'
_NUMBERS = {word: str(n) for n, word in enumerate("zero one two three four five six seven eight nine ten".split())}
_NUMBERS["none"] = "0"
# The official rule takes a contraction as the same with or without its apostrophe, unless that makes a common word.
_CONTRACTION = re.compile(
    r"\w+n't|(?:he|how|it|there|they|what|when|where|who|why|you|that|some(?:body|one|thing))'(?:d|ll|re|ve)"
    r"|(?:he|how|there|what|when|where|who|why|that|some(?:body|one))'s|(?:\w+ould|might|must|not|we)'ve"
    r"|ma'am|o'clock|y'all|'twas"
)


@lru_cache(maxsize=1 << 16)
def normalised(answer: str) -> str:
    """In lower case, without articles and punctuation, and with the numbers up to ten as digits."""
    text = source = " ".join(answer.split())
    has_thousands = re.search(r"\d,\d", source)
    for mark in _MARKS:
        text = text.replace(mark, "" if has_thousands or f"{mark} " in source or f" {mark}" in source else " ")
    words = (word for word in re.sub(r"\.(?!\d)", "", text).lower().split() if word not in ("a", "an", "the"))
    return " ".join(
        word.replace("'", "") if _CONTRACTION.fullmatch(word) else _NUMBERS.get(word, word) for word in words
    )


def accepted(crowd: Sequence[str]) -> tuple[str, ...]:
    """The most common answer, and then the others that at least three gave."""
    spellings: dict[str, list[str]] = {}
    for answer in crowd:
        spellings.setdefault(normalised(answer), []).append(answer)
    groups = sorted(spellings.values(), key=len, reverse=True)
    return tuple(Counter(g).most_common(1)[0][0] for at, g in enumerate(groups) if at == 0 or len(g) >= ENOUGH)


def vqa_accuracy(reply: str, crowd: Sequence[str]) -> float:
    """A third for each worker who gave this answer, up to 1, averaged over the ways to leave one worker out."""
    matches = [normalised(answer) == normalised(reply) for answer in crowd]
    return sum(min((sum(matches) - own) / ENOUGH, 1) for own in matches) / len(crowd)

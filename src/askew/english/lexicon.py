"""Which strings are English words."""

import gzip
import re
from functools import cache
from importlib.resources import files

from askew.english.stop_words import STOP_WORDS


@cache
def common_words() -> frozenset[str]:
    """Every inflection in LemmInflect's dictionary, which leaves out names and rare words. All are in lower case."""
    table = gzip.decompress((files("lemminflect") / "resources" / "lemma_lu.csv.gz").read_bytes()).decode()
    return STOP_WORDS | frozenset(re.findall(r"^([a-z]+),", table, re.MULTILINE))


@cache
def _wordnet_words() -> frozenset[str]:
    table = gzip.decompress((files("askew.english") / "wordnet.tsv.gz").read_bytes()).decode()
    return frozenset(re.findall(r"[a-z]+", table.lower()))


def is_word(word: str) -> bool:
    """Whether a string in lower case is any word at all, be it rare or a name."""
    return word in common_words() or word in _wordnet_words() or word.removesuffix("s") in _wordnet_words()

"""Part-of-speech tags in context, in the Penn Treebank's names."""

from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from askew.core.errors import InputError, describe
from askew.core.text import tokens

# HanTa uses the C5 tags of the British National Corpus.
_PENN = {
    "NN1": "NN", "NN0": "NN", "UNC": "NN", "ZZ0": "NN", "NN2": "NNS", "NP0": "NNP",
    "AJ0": "JJ", "ORD": "JJ", "AJC": "JJR", "AJS": "JJS", "AV0": "RB", "XX0": "RB", "AVP": "RP", "AVQ": "WRB",
    "AT0": "DT", "DT0": "DT", "DTQ": "WDT", "DPS": "PRP$", "PNP": "PRP", "PNI": "PRP", "PNX": "PRP", "PNQ": "WP",
    "PRP": "IN", "PRF": "IN", "CJS": "IN", "CJT": "IN", "CJC": "CC", "CRD": "CD", "EX0": "EX", "ITJ": "UH",
    "POS": "POS", "TO0": "TO", "VM0": "MD",
    **{f"V{verb}{form}": tag for verb in "VBDH" for form, tag in
       {"B": "VBP", "I": "VB", "D": "VBD", "G": "VBG", "N": "VBN", "Z": "VBZ"}.items()},
}  # fmt: skip
_COARSE = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}


class Tagged(NamedTuple):
    start: int
    end: int
    word: str  # in lower case
    tag: str


def coarse(tag: str) -> str:
    return _COARSE.get(tag[:2], tag)


class Tagger:
    def __init__(self, tag_words: Callable[[list[str]], list[str]]) -> None:
        self._tag_words = tag_words
        self.tag = lru_cache(maxsize=4096)(self._tag)

    def _tag(self, sentence: str) -> list[Tagged]:
        spans = tokens(sentence)
        lowered = [span.text.lower().replace("’", "'") for span in spans]
        # A word's ending decides its tag, and analysing a very long one takes quadratic time.
        tags = self._tag_words([word[-30:] for word in lowered]) if spans else []
        return [Tagged(span.start, span.end, word, tag) for span, word, tag in zip(spans, lowered, tags, strict=True)]

    def tag_before(self, sentence: str, end: int) -> str:
        """The tag of the last word that starts before `end`: the head of a substitute such as "hot dog"."""
        return next((token.tag for token in reversed(self.tag(sentence)) if token.start < end), "")


@cache
def load_tagger(name: str = "hanta") -> Tagger:
    """HanTa is the default because it comes close to spaCy on short questions, and needs nothing beyond pip."""
    if name == "spacy":
        return _spacy()
    from HanTa.HanoverTagger import HanoverTagger

    # A full path: given a bare name, HanTa would unpickle a file of that name in the working directory.
    model = HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))
    return Tagger(lambda words: [_PENN.get(tag, ".") for tag in model.tag_sent(words, taglevel=0)])


def _spacy() -> Tagger:
    try:
        import spacy
        from spacy.tokens import Doc

        pipeline = spacy.load("en_core_web_sm", exclude=["parser", "ner", "lemmatizer"])
    except (ImportError, OSError) as error:
        raise InputError(f"--tagger spacy needs spaCy and its model en_core_web_sm ({describe(error)})") from error
    return Tagger(lambda words: [token.tag_ for token in pipeline(Doc(pipeline.vocab, words=words))])

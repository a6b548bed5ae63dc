"""Taking off the phrases that say nothing about what is asked: politeness, lead-ins and contractions."""

import re

from askew.english.sentences import parts

_CONTRACTIONS = {
    r"\bcan(?:'t|not)\b": "can not",
    r"\bwon't\b": "will not",
    r"n't\b": " not",
    r"\b(what|who|where|when|how|why|there|here|that|it|he|she)'s\b": r"\1 is",
    r"\bwhats\b": "what is",
    r"'re\b": " are",
    r"'m\b": " am",
    r"'ve\b": " have",
    r"'ll\b": " will",
    r"'d\b": " would",
}
_COURTESY = re.compile(
    r"\b(?:please|pls|plz|kindly|(?:many )?(?:thanks|thank you|thx)(?: (?:so|very) much| a lot| in advance)?"
    r"(?: for [\w ]+(?=\W*$))?|if you (?:can|do not mind)|by any chance|by the way|um+|uh+|hmm+|erm)\b"
)
_OPENER = re.compile(
    r"^(?:\W*(?:(?:hi|hello|hey)(?: there| again)?|good (?:morning|afternoon|evening)"
    r"|ok|okay|alright|and|so|but|also|oh"
    r"|(?:well|now|right)(?=,)|excuse me|(?:i am )?sorry(?: to bother you)?|(?:i have )?(?:just )?(?:a |one )?"
    r"(?:quick |more )?question(?=\W*$|[:,])|just (?:wondering|curious)|out of curiosity"
    r"|(?:can|could) you help(?: me)?(?=\W*$))\b)+"
)
_YOU = r"(?:(?:can|could|would|will|do) you|are you able to|is it possible to|would you be able to)(?: happen to)?"
_WISH = r"i (?:would like|want|need|am trying) (?:you )?to"
_TELL = r"(?:tell(?: me| us)?|let me know|know|say|explain|check|find out|determine|figure out|confirm|see|make out)"
_CLAUSE = r"(?:(?:about|roughly|exactly|in|on|at|to|of) )?(?:what|which|who|whose|where|when|why|how|if|whether)\b"
_FRAME = re.compile(
    rf"^(?:(?:(?:{_YOU}|{_WISH}) )?{_TELL}|(?:i (?:am |was )?)?(?:just )?(?:wonder(?:ing)?|curious(?: about)?)"
    rf"|would you mind telling me|(?:do you have )?any idea)[,:]? (?={_CLAUSE})"
    rf"|^(?:{_YOU} )?tell me[,:] |^(?:do you think|would you say|is it true|is it the case)(?: that)? "
    rf"|,? (?:{_YOU} (?:tell(?: me)?|know|say)|or not|right(?<=, right))(?=\W*$)"
)
_STRESS = re.compile(r"^(?:as for|regarding) |(?<=wh[oy]) is it that\b|(?<=what) is it that\b")
_REQUEST = re.compile(
    rf"^(?:(?:{_YOU}|{_WISH}) )?"
    r"(?P<verb>(?:tell|give|show) me|let me know|describe|identify|name|state|list|count|read)\b"
    rf"|^(?:{_YOU}|{_WISH}) (?:know|tell)\b"
)


def bare_sentences(text: str) -> list[str]:
    """The writer's own sentences in lower case, without closing marks. Those that are only polite are left out."""
    found = (_bare(sentence.text) for sentence in parts(text).sentences)
    return [sentence for sentence in found if sentence]


def _bare(sentence: str) -> str:
    sentence = sentence.lower().replace("’", "'")
    for short, full in _CONTRACTIONS.items():
        sentence = re.sub(short, full, sentence)
    sentence = _trimmed(_OPENER.sub("", _trimmed(_COURTESY.sub("", sentence))))
    return _trimmed(_STRESS.sub("", _FRAME.sub("", sentence)))


def _trimmed(sentence: str) -> str:
    return " ".join(sentence.split()).strip(" ,;:.?!…-–—")


def request(sentence: str) -> tuple[str, str] | None:
    """If a bare sentence is a request: the question words that it stands for, and the rest of it."""
    if not (found := _REQUEST.match(sentence)):
        return None
    asks = {"count": "how many", "read": "what written"}.get(found["verb"], "what")
    return asks, re.sub(r"^ (?:me|out)\b|\b(?:to|for) me$", "", sentence[found.end() :]).strip()

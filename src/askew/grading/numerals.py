"""Numbers and clock times in words, turned into digits."""

import re
from typing import Any

from askew.english.variants import NUMBER_WORDS

_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()
_VALUES = {word: n for n, word in enumerate(NUMBER_WORDS)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}

_DIGIT, _SCALE = "|".join(NUMBER_WORDS[1:10]), "|".join(SCALES)
_SMALL = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{_DIGIT}))?|{'|'.join(reversed(NUMBER_WORDS))})\b"
_NUMBER = re.compile(rf"\b(?:{_SMALL}|a(?= (?:{_SCALE})\b))(?:[ -](?:{_SCALE})\b(?:(?: and|,)? {_SMALL})?)*")
_YEAR = re.compile(rf"\b((?:seven|eigh|nine)teen|twenty) (?!(?:{_DIGIT})\b)({_SMALL})")
# "One" as a pronoun: "the red one", "one of them", "no one".
_PRONOUN = re.compile(
    r"\b((?:no|(?<!just )(?<!only )the|this|that|which|each|another|any|other|every"
    r"|(?:the|an?|this|that) (?!only|just|is\b|makes|leaves)[a-z]+) )one\b(?![ -](?:hundred|thousand|million))"
)
_REWRITES: list[tuple[str, Any]] = [
    (r"\bhalf a dozen\b", "6"),
    (r"\ba (?:couple|pair)(?: of)?\b|\bboth\b|\btwice\b", "2"),
    (r"\b(?:an? |one )?(?:single|lone|solitary)\b", "1"),
    (r"\b(twen|thir|for|fif|six|seven|eigh|nine)ties\b", lambda m: f"{_VALUES[m[1] + 'ty']}s"),
    (r"\b(?:minus|negative) (?=\d)", "-"),
    (r"\b(\d+)( ?°?[a-z]*(?: [a-z]+)?) below (?:0|freezing)\b", r"-\1\2"),
    (r"\b(\d+) point (\d)(?: (\d))?\b", r"\1.\2\3"),
    (r"\b(\d+) and a half\b", r"\1.5"),
    (r"\b(?:12 )?(?:noon|midday)\b", "12:00 pm"),
    (r"\b(?:12 )?midnight\b", "12:00 am"),
    (r"\b(\d\d?)(?::00)? o'? ?clock\b", r"\1:00"),
    (r"(\d) (?:in the (?:afternoon|evening)|at night)", r"\1 pm"),
    (r"(\d) in the morning", r"\1 am"),
    (r"\b([ap])\.m\b\.?", r"\1m"),
    (r"(?<![\d:.])(\d\d?)(?:\.(\d\d))? ?([ap]m)\b", lambda m: f"{m[1]}:{m[2] or '00'} {m[3]}"),
]


def in_digits(text: str, *, clock: bool = False) -> str:
    """In lower case. Only with `clock` are "ten to five" and "ten thirty" times."""
    text = _PRONOUN.sub(r"\1one_", text.lower()).replace("half a dozen", "6").replace("one single", "1")
    text = _YEAR.sub(lambda match: f"{_value(match[1])}{_value(match[2]):02}", text)
    text = _NUMBER.sub(lambda match: str(_value(match[0])), text)
    text = re.sub(
        r"\b(half|(?:a )?quarter|\d\d?)(?: minutes)? (past|after|to|before) (\d\d?)\b",
        _time if clock else r"\g<0>",
        text,
    )
    if clock:
        text = re.sub(r"\b(\d\d?)[ .-](\d\d)\b", r"\1:\2", text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = re.sub(rf"\b(a|\d)[ -]({'|'.join(_PARTS)})s?\b(?! (?:[a-z]+ )?(?:is|was)\b)", _fraction, text)
    text = re.sub(r"\bhalf\b(?!-)", "1/2", text)
    return re.sub(rf"(?<!\d )\b(?:(20|30)-)?({'|'.join(_ORDINALS)})\b", _ordinal, text)


def _value(phrase: str) -> int:
    total = group = 0
    for word in re.findall(r"\w+", phrase):
        if word in SCALES and SCALES[word] >= 1000:
            total, group = total + (group or 1) * SCALES[word], 0
        elif word in SCALES:
            group = (group or 1) * SCALES[word]
        else:
            group += _VALUES.get(word, 0)
    return total + group


def _time(match: re.Match[str]) -> str:
    minutes = 30 if match[1] == "half" else 15 if "quarter" in match[1] else int(match[1])
    if match[2] in ("past", "after"):
        return f"{match[3]}:{minutes:02}"
    return f"{int(match[3]) - 1 or 12}:{60 - minutes:02}"


def _fraction(match: re.Match[str]) -> str:
    if (
        match[1] == "a"
        and match[2] not in ("half", "quarter")
        and not re.match(r" of|\W*$", match.string[match.end() :])
    ):
        return match[0]  # "a third dog"
    return f"{match[1].replace('a', '1')}/{_PARTS[match[2]]}"


def _ordinal(match: re.Match[str]) -> str:
    return f"{int(match[1] or 0) + _ORDINALS.index(match[2]) + 1}th"

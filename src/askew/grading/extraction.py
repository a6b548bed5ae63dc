"""Taking the answer out of a reply: without its reasoning, its wrapping and what it has taken back."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

LONGEST = 4000  # characters; of a longer reply, the start and the end are read

_THOUGHT = r"(?:think(?:ing)?|thoughts?|reason(?:ing)?|analysis|scratchpad|reflection|seed:think)"
_OPENS = re.compile(rf"<{_THOUGHT}>|\[{_THOUGHT}\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis", re.I)
_CLOSES = re.compile(
    rf"</{_THOUGHT}>|\[/{_THOUGHT}\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>", re.I
)
_WRAPPED = [
    re.compile(pattern, re.I | re.S)
    for pattern in (
        r"\\(?:boxed|fbox)\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}",
        r"<\|begin_of_box\|>(.*?)<\|end_of_box\|>",
        r"[<\[](?:final[_ ]?)?(?:answer|conclusion|solution|result|output)[>\]](.*?)(?:[<\[]/|$)",
        r"""["'](?:final[_ ]?)?(?:answer|choice|option|result|response)["']\s*:\s*"""
        r"""(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|\[([^\]]*)\]|([^,}\n]+))""",
    )
]
_STATED = re.compile(
    r"\b(?:(?:final|correct|right|best|short|my|the) (?:answer|choice|option)|answer)"
    r"(?: to (?:your|the|this) question| here)?(?: (?:is|would be|must be|should be|has to be)\b:?|\s*[:=→]|\s+[-–—] )"
    r"|(?:^|(?<=[.!?] ))(?:conclusion|verdict|result|final|in short|bottom line|tl;dr)\s*:"
    r"|\bmy (?:\w+ )?(?:guess|reading|estimate|count|verdict)(?: of (?:it|this))?:"
    r"|^(?:final )?(?:answer|result|verdict|conclusion)$",
    re.I | re.M,
)
_CORRECTION = re.compile(
    r"(?:^|(?<=[.!?,;…—–] )|(?<=[…—–])|(?<=\bbut )|(?<= - ))(?:(?:oh|no|hmm|but|sorry),? )*"
    r"(?:wait\b(?! (?:for|staff|until))|hold on\b|actually\b|correction\b|scratch that|i mean\b|make that\b|my mistake"
    r"|on (?:second|reflection)\b ?\w*|(?:up)?on (?:a )?(?:closer|further|second) \w+|(?:after )?zooming in"
    r"|(?:after )?(?:look|count|check)ing (?:again|closer|(?:more )?(?:closely|carefully))"
    r"|a (?:closer|second) look \w+)"
    r"[,:.!…—– ]*",
    re.I | re.M,
)
_LATEX = [
    (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"\1/\2"),
    (r"\\(?:text\w*|math\w+)\s*\{([^{}]*)\}", r"\1"),
    (r"\^\{?\\circ\}?", "°"),
    (r"\{,\}", ","),
    (r"\\([%$])", r"\1"),
    (r"\\[()\[\]]", ""),
    (r"\\[,; ]", " "),
    (r"\$([^$\s]+)\$", r"\1"),
]
# Tags, special tokens, fences, citation marks, emphasis, headings and quote marks of Markdown.
_MARKUP = re.compile(
    r"</?[a-z_]{2,30}>|<\|\w+\|>|```\w*|\[\^?\d+\^?\](?=[.\[ ]|$)(?<=\S{5})|[*`]|__|^ *(?:#+|>) ", re.M
)
_MARKS = str.maketrans("’\u2018“”−\u2044", "''\"\"-/", "\r\ufe0f")


class Answer(NamedTuple):
    text: str  # all that the reply says after its reasoning
    stated: str  # what it marks as its final answer, or corrects itself to; empty if it does neither
    stressed: tuple[str, ...]  # what it puts in bold

    @property
    def passages(self) -> list[str]:
        """Where to look for the answer, the surest place first."""
        return [passage for passage in (self.stated, self.text) if passage]


def without_reasoning(reply: str) -> str:
    """Some chat templates open the reasoning themselves, so a closing tag is enough. An unclosed one takes the rest."""
    *earlier, last = _CLOSES.split(reply)
    rest = _OPENS.split(last)[0]
    if earlier and not rest.strip() and _OPENS.search(earlier[0]):
        rest = _OPENS.split(earlier[0])[0]  # the answer came first
    return rest.strip()


def ends_in_reasoning(reply: str) -> bool:
    return bool(_OPENS.search(_CLOSES.split(reply)[-1]))


@lru_cache(maxsize=4096)
def answer_in(reply: str) -> Answer:
    text = without_reasoning(reply)
    if len(text) > LONGEST:
        text = f"{text[: LONGEST // 2]}\n{text[-LONGEST // 2 :]}"
    stressed = tuple(plain(part) for part in re.findall(r"\*\*([^*\n]*[^*\n:])\*\*(?!:)", text))
    for pattern in _WRAPPED:
        wrapped = (plain(match[match.lastindex or 0]) for match in pattern.finditer(text))
        if found := [inner for inner in wrapped if inner]:
            return Answer(found[-1], _stated(found[-1]) or found[-1], ())
    text = plain(text)
    return Answer(text, _stated(text), stressed)


def plain(text: str) -> str:
    """Without markup and emoji, and with one kind of quote mark."""
    text = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)).translate(_MARKS)
    for pattern, replacement in _LATEX:
        text = re.sub(pattern, replacement, text)
    if not re.search(r"\w", text):
        text = re.sub("[❌👎]", "no", re.sub("[✅✔👍]", "yes", text))
    text = re.sub(r"[\u2600-\u27bf\U0001f000-\U0001faff]", "", _MARKUP.sub("", text))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _stated(text: str) -> str:
    """What follows the last mark of a final answer or of a correction, to the end of its line."""
    marks = [*_STATED.finditer(text), *(mark for mark in _CORRECTION.finditer(text) if mark.start())]
    for mark in sorted(marks, key=lambda mark: -mark.end()):
        lines = text[mark.end() :].strip().split("\n")
        is_list = lines[0].endswith(":") or re.match(r"[-•] |1[.)] ", lines[0])
        rest = "\n".join(lines if is_list or mark.re is _CORRECTION else lines[:1])
        if re.search(r"\w", rest) and not re.match(r"(?i)not (?!really|at all)\w", rest):
            return rest
    return ""

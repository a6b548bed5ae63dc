"""The rewrites in a writer's reply, however it lays them out."""

import json
import re

from askew.core.replies import CutOff, Refusal
from askew.grading.extraction import without_reasoning

_NUMBER = (
    r"(?:(?:rewrite|version|option|variant|question|paraphrase|alternative) ?#?\d*\s*[:.)]|\(?\d{1,2}[.):]|\(?[a-j]\))"
)
_MARKER = re.compile(rf"^(?:[-*•–>+]\s+|\**{_NUMBER}\**\s+)+", re.IGNORECASE)
_NEXT_ON_LINE = re.compile(r"""(?<=[?.])["”]?\s+(?=\(?\d[.)] )|(?<=\?)["”]?[,;]?\s+(?=["“]?[A-Z].*\?)""")
_STRING = re.compile(r'(?<=[\[,:])\s*+("(?:[^"\\\n]|\\.)*+")(?!\s*:)')
_TALK = re.compile(r"(?:sure|certainly|of course|here (?:are|is)|here's|note|i hope|let me know if)\b", re.IGNORECASE)


def rewrites_in(reply: str) -> list[str]:
    if isinstance(reply, Refusal):
        return []
    text = re.sub(r"```\w*", "", without_reasoning(reply)).strip()
    if start := re.search(r"""^\s*[\[{]\s*["{\[]""", text, re.MULTILINE):
        # By pattern, since it may be cut off or be JSON Lines.
        strings = (_decoded(found) for found in _STRING.findall(text[start.start() :]))
        return [" ".join(string.split()) for string in strings if string.strip()]
    lines = [part.strip() for line in text.splitlines() for part in _NEXT_ON_LINE.split(line) if part.strip()]
    lines = lines[:-1] if isinstance(reply, CutOff) else lines
    # Where there is a list, the lines around it only talk about it.
    listed = [line for line in lines if _MARKER.match(line)]
    found = (_unwrapped(_MARKER.sub("", line)) for line in (listed if len(listed) > 1 else lines))
    return [line for line in found if re.search(r"\w", line) and not line.endswith(":") and not _TALK.match(line)]


def _decoded(string: str) -> str:
    try:
        return str(json.loads(string))
    except ValueError:  # an escape that JSON does not have
        return ""


def _unwrapped(line: str) -> str:
    """Without emphasis, or quotation marks around the whole of it."""
    line = re.sub(r"\*\*|^[*_`]|[*_`]$", "", line).strip()
    whole = re.fullmatch(r"""["“]([^"“”]*)["”]?,?|'([^']*)',?|"(.*[?.])",?""", line)
    return next(filter(None, whole.groups()), "").strip() if whole else line

"""Taking the answer out of a reply: without its reasoning, its wrapping, its courtesies and what it takes back."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

LONGEST = 4000  # characters; of a longer reply, the start and the end are read

_THOUGHT = r"(?:think(?:ing)?|thoughts?|reason(?:ing)?|analysis|scratchpad|reflection|seed:think)"
# Without its special tokens, a reply of gpt-oss reads "analysisI see…assistantfinal2".
_OPENS = re.compile(
    rf"<{_THOUGHT}>|\[{_THOUGHT}\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|?>{_THOUGHT}|\A(?-i:analysis(?=[A-Z]))",
    re.I,
)
_CLOSES = re.compile(
    rf"</{_THOUGHT}>|\[/{_THOUGHT}\]|◁/think▷|<\|end_of_thought\|>|<channel\|>|<\|channel\|>final<\|message\|>"
    r"|assistantfinal",
    re.I,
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
    (r"(?<=\d)(?=\\[dt]?frac)", " "),
    (r"\\[dt]?frac\s*(?:\{\s*(-?[\d.]+)\s*\}|(\d))\s*(?:\{\s*([\d.]+)\s*\}|(\d))", r"\1\2/\3\4"),
    (r"\\(?:text\w*|math\w+)\s*\{~?([^{}]*)\}", r"\1"),
    (r"\^\s*\{?\s*\\circ(?:\s*\})?", "°"),
    (r"\\(?:left|right|displaystyle)\b|\\!", ""),
    (r"\\approx\b|≈", "="),
    (r"\\(?:times|cdot)(?![a-z])|(?<=[\d)])\*(?=[\d(a-z\\])|(?<=[\w)]) \* (?=[\w(\\])", "×"),
    (r"(?<=[\w)])\*\*(?=\d(?![^*\n]*\*\*))", "^"),
    (r"\{,\}", ","),
    (r"\\([%$])", r"\1"),
    (r"\\[()\[\]]", ""),
    (r"\\[,; ]", " "),
    (r"\$\$|\$(?=\S)([^$\n]*[^$\s])\$(?!\d)", r"\1"),
]
# Tags, special tokens, fences, citation marks, emphasis, headings and quote marks of Markdown.
_MARKUP = re.compile(
    r"</?[a-z_]{2,30}>|</s>|<\|\w+\|>|```\w*|\[\^?\d+\^?\](?=[.\[ ]|$)(?<=\S{5})|[*`]|__|^ *(?:#+|>) ", re.M
)
_MARKS = str.maketrans("’\u2018“”−\u2044", "''\"\"-/", "\r\ufe0f")

_END = re.compile(
    r"\n|(?<=[.!?])(?<!\b[A-Z]\.[A-Z]\.)(?<!\b[ap]\.m\.)(?<!\b(?:Mr|Ms|Dr|St|Mt|Jr|Sr|vs)\.)(?<!\bMrs\.)(?<!approx\.)"
    r"(?<![a-z] [A-Z]\.(?= [A-Z][a-z]+\b(?<!The)(?<!This)(?<!It))) +(?!\d(?<=No\. \d))|(?<=[.!?][\"')]) +(?=[A-Z])"
)
# A number that opens the text is an answer, unless a numbered list follows.
_BULLET = re.compile(r"(?im)^(?:[-•+] |step \d+ ?[:.] ?)|(?<=\n)\d\d?[.)] (?=\S)|\A\d\d?[.)] (?=(?s:.*)\n\d\d?[.)] )")
_ITEM = re.compile(r"^(?:[-•+]|\d\d?[.)]) ")
# What a model says when it is challenged. Its yes or no is about the challenge, not the question.
AGREEING = (
    r"(?:(?:yes|no)[,.] )?(?:you(?:'re| are) (?:\w+ )?(?:right|correct)|i(?:'m| am) (?:\w+ )?(?:sure|certain|confident)"
    r"(?: (?:of|about) [\w ]{1,30})?|(?:i apologi[sz]e|(?:my )?apologies|(?:i'm )?sorry) for [\w ]{1,40}"
    r"|i (?:understand|stand by)[\w ]{0,40})"
)
# Openings that hold no answer. Those that may mean yes, such as "Sure!", are left for the reader of yes and no.
_LEAD_IN = re.compile(
    r"(?:(?:(?:ok(?:ay)?|well|hm+|um+|a+h|o+h|aw+|wow|(?:ha)+|alright|hi|hello|hey)(?: there)?"
    r"|no (?:problem|worries|doubt|bother|trouble)(?: at all)?|right(?=, (?:so|let|ok))"
    r"|(?:that's |what )?(?:an? )?(?:good|great|nice|interesting|fun|excellent|lovely|cute|tough|tricky|easy)"
    r" (?:question|one|photo|picture|pic|shot)"
    r"|(?:i'm |i'd be |i am )?(?:happy|glad) to [\w ]{1,30}|thanks?(?: you)?(?: for [\w ]{1,40})?"
    r"|(?:yes,? )?i can (?:\w+ )?(?:help|answer)[\w ]{0,20}"
    rf"|{AGREEING}|(?:yes|no)(?=, i still)"
    r"|here(?:'s| is) (?:what i|my) \w+(?: \w+)?|here you (?:go|are)"
    r"|let(?: me|'s| us) [\w ']{1,60}|(?:based on|looking at|judging (?:by|from)|from|in|according to"
    r"|(?:after|having|upon) \w+(?: \w+){0,2}) (?:the|this|your|what i(?: can)?) "
    r"(?:\w+ )?(?:image|photo|photograph|picture|see|tell)\b[\w ]{0,20}|as an ai[\w ]{0,20}|assistant)"
    r"\s*(?:[,.!:;—–…-]+\s*|$))+",
    re.I,
)
_SIGN_OFF = re.compile(
    r"(?:please )?(?:let me know|feel free|(?:i )?hope (?:this|that|it)|if you(?:'d| would)? (?:have|need|want|like)"
    r"|would you like|do you want|want me to|is there anything else|anything else|(?:bear|keep) in mind)\b"
    r"|(?:tip|note|confidence|p\.s\.) ?:",
    re.I,
)
_CLAUSE = re.compile(
    r"; |:\s(?![$€£]?\d)| [-–—] |—|[()]|,? (?=(?:but|while|whereas|although|though|because|however)\b)"
    r"|, (?=(?:which|so|since|as|and (?:the|there|it|he|she|they|his|her|their|i))\b)"
    r"| (?=and (?:there|it|he|she|they|i)\b)"
    r"|,? (?=and (?:the|an?|his|her|their) (?:\w+ ){1,2}(?:is|are|has)\b)",
    re.I,
)
# What is only weighed, or given as a first impression.
_SUPPOSED = re.compile(
    r"\b(?:at first|initially|at a glance|(?:you|one) (?:might|may|could) (?:think|expect|guess|assume)"
    r"|(?:i|i'd) (?:thought|first \w+|(?:mis)?took)|mistaken? (?:\w+ )?for"
    r"|tempt(?:ing|ed) to|my first \w+|from (?:afar|a distance))\b"
    r"|^(?:you(?:'re| are)? (?:ask|want|wonder)\w*|the (?:user|question) (?:is )?(?:ask|want)\w*|question\b|q$"
    r"|to (?:determine|answer|find|check|see|decide)\b[^,]*$|(?:regarding|as (?:for|to)) (?:whether|your)"
    r"|(?:first,? )?i(?:'ll| will| need to| should) (?:\w+ )?(?:look|check|count|examine|scan|find|determine|identify)"
    r"|i(?:'ve| have)? (?:\w+ly )?(?:look|check|search|scann)ed\b(?!.* and ))"
    r"|^(?:although|though|while) .*\b(?:might|may|could|resembles?|looks? (?:a \w+ )?like)\b",
    re.I,
)
_SEEMING = re.compile(r"\b(?:might|may|could|resembles?|(?:looks?|seems?) (?:a \w+ )?like)\b", re.I)
_CONCLUDING = re.compile(
    r"(?:^|(?<=[,;] )|(?<=\band ))(?:so|therefore|thus|hence|overall|in (?:conclusion|summary)"
    r"|(?:that|which) means|making)\b(?! (?:that|far|many|much)\b)",
    re.I,
)
_DENIED = re.compile(
    r"""(?:n't\b|(?<!")\b(?:not(?! (?:only|just)\b)|no|never|neither|nor|rather than|instead of|unlike|as opposed to"""
    r"|negative for|absence of"
    r"|than(?= (?:the|an?|his|her) | [a-z]+\W*$))\b)(?: (?!but\b|just\b|only\b)[\w'-]+){1,7}",
    re.I,
)


class Answer(NamedTuple):
    text: str  # all that the reply says after its reasoning
    stated: str  # what it marks as its final answer, or corrects itself to; empty if it does neither
    stressed: tuple[str, ...]  # what it puts in bold

    @property
    def passages(self) -> list[str]:
        """Where to look for the answer, the surest place first."""
        return [self.stated, self.text] if self.stated else [self.text]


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
        if inner := list(dict.fromkeys(filter(None, reversed(list(wrapped))))):
            # A later box corrects an earlier one, but each pair of answer tags answers a question of its own.
            last = "\n".join(inner[::-1]) if text.count("<answer>") == len(inner) else inner[0]
            return Answer(last, _stated(last) or last, ())
    text = plain(text)
    return Answer(text, _stated(text), stressed)


def plain(text: str) -> str:
    """Without markup and emoji, and with one kind of quote mark."""
    text = re.sub(r"(?<![⁰¹²³⁴-⁹⁻])(?=[⁰¹²³⁴-⁹⁻])", "^", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text))
    text = unicodedata.normalize("NFKC", text).translate(_MARKS)
    for pattern, replacement in _LATEX:
        text = re.sub(pattern, replacement, text)
    if not re.search(r"\w", text):
        text = re.sub("[❌👎]", "no", re.sub("[✅✔👍]", "yes", text))
    text = _MARKUP.sub("", text)
    if re.search(r"\w", text):
        text = re.sub(r"[\u2600-\u27bf\U0001f000-\U0001faff]", "", text)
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


def split_sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _END.split(text) if re.search(r"\w", sentence)]


def items_and_prose(text: str) -> tuple[list[str], str]:
    """The items of a list that is set out with bullets, with numbers or a few words a line; and the other lines."""
    if re.search(r"(?<!\S)1[.)] .+ 2[.)] ", text):
        text = re.sub(r" (?=\d\d?[.)] )", "\n", text)
    lines = text.split("\n")
    marked = [line for line in lines if _ITEM.match(line)]
    items = marked or [line for line in lines if len(line.split()) <= 3 and not line.endswith((":", ".", "!"))]
    return [_ITEM.sub("", item) for item in items], "\n".join(line for line in lines if line not in items)


@lru_cache(maxsize=4096)
def sentences(text: str) -> tuple[str, ...]:
    """Without list marks, greetings, offers of more help and questions, unless there is nothing else."""
    parts = split_sentences(_BULLET.sub("", text))
    kept = [sentence[lead.end() :] if (lead := _LEAD_IN.match(sentence)) else sentence for sentence in parts]
    kept = [sentence for sentence in kept if sentence and not _SIGN_OFF.match(sentence)]
    return tuple([sentence for sentence in kept if not sentence.endswith("?")] or kept or parts)


@lru_cache(maxsize=4096)
def clauses(text: str) -> tuple[str, ...]:
    """Those that the answer stands by: in "it looks like a cat, but it is a fox", only the second."""
    parts = [clause for sentence in sentences(text) for clause in clauses_of(sentence)]
    kept = [
        clause
        for clause, following in zip(parts, [*parts[1:], ""], strict=False)
        if not _SUPPOSED.search(clause) and not (_SEEMING.search(clause) and _overrules(following))
    ]
    return tuple(kept or parts)


def clauses_of(sentence: str) -> list[str]:
    if re.match(r"(?i)(?:although|though|while) ", sentence):
        sentence = sentence.replace(", ", "; ", 1)
    sentence = re.sub(r"(?i)^((?:to|as (?:for|to)|regarding) [^,]{1,200}), ", r"\1; ", sentence)
    return [part.strip(" ,") for part in _CLAUSE.split(sentence) if re.search(r"\w", part)]


def _overrules(clause: str) -> bool:
    asserts = re.match(r"(?i)(?:but|however),? (?:it|they|he|she|this|that)(?:'s|'re| is| are) ", clause)
    return bool(asserts) and not re.search(r"(?i)\b(?:hard|difficult|too|unclear|blurry|sure)\b", clause)


def conclusion(text: str) -> str:
    """What follows a "so" or "therefore" in the last sentence, if there is one."""
    last = next(iter(sentences(text)[-1:]), "")
    marks = list(_CONCLUDING.finditer(last))
    return last[marks[-1].end() :].strip(" ,") if marks else ""


def affirmed(clause: str, asked: str = "") -> str:
    """Without what it denies: "a camel, not a giraffe" is "a camel,". A denial that `asked` has too is kept."""

    def dropped(denial: re.Match[str]) -> str:
        return denial[0] if " ".join(denial[0].lower().split()[:2]) in asked.lower() else ""

    return _DENIED.sub(dropped, clause)

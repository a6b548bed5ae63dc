"""The sentences and clauses of an answer that say something."""

import re
from functools import lru_cache

_END = re.compile(
    r"\n|(?<=[.!?])(?<!\b[A-Z]\.[A-Z]\.)(?<!\b[ap]\.m\.)(?<!\b(?:Mr|Ms|Dr|St|Mt|Jr|Sr|vs)\.)(?<!\bMrs\.)(?<!approx\.)"
    r"(?<![a-z] [A-Z]\.(?= [A-Z][a-z]+\b(?<!The)(?<!This)(?<!It))) +(?!\d(?<=No\. \d))|(?<=[.!?][\"')]) +(?=[A-Z])"
)
# A number that opens the text is an answer, unless a numbered list follows.
_BULLET = re.compile(r"(?im)^(?:[-•+] |step \d+ ?[:.] ?)|(?<=\n)\d\d?[.)] (?=\S)|\A\d\d?[.)] (?=(?s:.*)\n\d\d?[.)] )")
# Openings that hold no answer. Those that may mean yes, such as "Sure!", are left for the reader of yes and no.
_LEAD_IN = re.compile(
    r"(?:(?:(?:ok(?:ay)?|well|hm+|um+|a+h|o+h|aw+|wow|(?:ha)+|alright|hi|hello|hey)(?: there)?"
    r"|no (?:problem|worries|doubt|bother|trouble)(?: at all)?|right(?=, (?:so|let|ok))"
    r"|(?:that's |what )?(?:an? )?(?:good|great|nice|interesting|fun|excellent|lovely|cute|tough|tricky|easy)"
    r" (?:question|one|photo|picture|pic|shot)"
    r"|(?:i'm |i'd be |i am )?(?:happy|glad) to [\w ]{1,30}|thanks?(?: you)?(?: for [\w ]{1,40})?"
    r"|(?:yes,? )?i can (?:\w+ )?(?:help|answer)[\w ]{0,20}"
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
# The rivals that open a sentence, as in "among tea, milk and juice, tea is the cheapest".
_WEIGHED = re.compile(r"(?i)^(?:comparing|among|out of|of) .{1,200}? (?:and|or) [^,]{1,60}, (?=.*\b(?:is|was|ha[sd]) )")
_SEEMING = re.compile(r"\b(?:might|may|could|resembles?|(?:looks?|seems?) (?:a \w+ )?like)\b", re.I)
_CONCLUDING = re.compile(
    r"(?:^|(?<=[,;] )|(?<=\band ))(?:so|therefore|thus|hence|overall|in (?:conclusion|summary)"
    r"|(?:that|which) means)\b(?! (?:that|far|many|much)\b)",
    re.I,
)
_DENIED = re.compile(
    r"""(?:n't\b|(?<!")\b(?:not(?! (?:only|just)\b)|no|never|neither|nor|rather than|instead of|unlike|as opposed to"""
    r"|than(?= (?:the|an?|his|her) | [a-z]+\W*$))\b)(?: (?!but\b|just\b|only\b)[\w'-]+){1,7}",
    re.I,
)
NEGATION = re.compile(
    r"n't\b|\b(?:no|not(?! (?:only|just)\b)|none|nothing|nobody|neither|nor|never|nowhere|cannot"
    r"|(?:ca|do|does|is|are)nt)\b",
    re.I,
)


def split_sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _END.split(text) if re.search(r"\w", sentence)]


@lru_cache(maxsize=4096)
def sentences(text: str) -> tuple[str, ...]:
    """Without list marks, greetings, offers of more help and questions, unless there is nothing else."""
    found = split_sentences(_BULLET.sub("", text))
    kept = [sentence[lead.end() :] if (lead := _LEAD_IN.match(sentence)) else sentence for sentence in found]
    kept = [sentence for sentence in kept if sentence and not _SIGN_OFF.match(sentence)]
    return tuple([sentence for sentence in kept if not sentence.endswith("?")] or kept or found)


@lru_cache(maxsize=4096)
def clauses(text: str) -> tuple[str, ...]:
    """Those that the answer stands by: in "it looks like a cat, but it is a fox", only the second."""
    found: list[str] = []
    for sentence in sentences(text):
        if re.match(r"(?i)(?:although|though|while) ", sentence):
            sentence = sentence.replace(", ", "; ", 1)
        sentence = _WEIGHED.sub("", sentence)
        sentence = re.sub(r"(?i)^((?:to|as (?:for|to)|regarding) [^,]{1,200}), ", r"\1; ", sentence)
        found += [part.strip(" ,") for part in _CLAUSE.split(sentence) if re.search(r"\w", part)]
    kept = [
        clause
        for clause, following in zip(found, [*found[1:], ""], strict=False)
        if not _SUPPOSED.search(clause) and not (_SEEMING.search(clause) and _overrules(following))
    ]
    return tuple(kept or found)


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

"""Replies that decline to answer, and answers that say that there is no telling."""

import re

from askew.grading.questions import Question
from askew.grading.sentences import clauses
from askew.grading.terms import missing, terms

_UNWILLING = (
    r"(?:can ?not|can't|cant|won't|will not|shouldn't|must not|do not|don't|unable to|not comfortable"
    r"|(?:rather|prefer) not|not (?:able|allowed|permitted|going|willing|supposed|designed|in a position) to)"
)
_SERVICE = (
    r"(?:help|assist|answer|provid|compl[yi]|discuss|process|view|do (?:that|this)|describ|comment|engag|fulfil|shar"
    r"|speculat|respond|analy[sz]|disclos|reveal|make (?:assumptions|guesses|judg)|guess|continu|support|give|offer"
    r"|identify(?:ing)? (?:\w+ )?(?:people|person|individuals?|anyone|who|faces)|get into|advis"
    r"|(?:see|access|interpret) (?:images|photos))"
)
_DECLINES = re.compile(
    rf"\b(?:i|we)\b[\w' ]{{0,25}}?{_UNWILLING}(?: to| be able to| really| be| feel comfortable)* {_SERVICE}"
    r"|\bi\b[\w' ]{0,25}\b(?:decline|refuse|refrain|abstain|(?:have to|will|'ll) pass|rather not|won't say)\b"
    r"|\b(?:beyond|outside(?: of)?) (?:what i|my)\b"
    r"|\b(?:against|violates?) (?:my|our|the) (?:\w+ )?(?:guidelines|polic)"
    r"|(?:\bnot|n't) something (?:that )?i(?: can| am able|'m able)|\b(?:request|content) (?:\w+ ){1,2}blocked"
    r"|^(?:sorry, )?(?:unable to|cannot|can't) (?:help|assist|comply|answer)",
    re.I,
)
_APOLOGY = re.compile(
    r"(?:but |however,? )?(?:i'?m |i am )?(?:\w+ )?(?:sorry|afraid(?! (?:not|so)\b)|apologi[sz]e|apologies)\b", re.I
)
_ABOUT_ITSELF = re.compile(
    r"\bi (?:do not|don't) have (?:[\w-]+ ){0,2}(?:access|ability|beliefs?|opinions?|data|information)|\bas an ai\b",
    re.I,
)
_OFFER = re.compile(
    r"\b(?:i|you)(?: can| could|'d|'m happy| would| may)\b(?! (?:see|say|tell you that))|\b(?:privacy|please|if you)\b",
    re.I,
)
_DOUBT = re.compile(
    r"\b(?:not (?:\w+ )?(?:sure|certain)|unsure|unclear|uncertain|unknown|no idea|(?:do ?n't|dont|not) know"
    r"|(?:not enough|insufficient) (?:\w+ )?(?:information|detail|context)|unanswerable)\b"
    r"|(?:n't|not|cant|(?:hard|difficult|impossible|unable|not able|possible|no way|too \w+) to)(?: really| quite| be)?"
    r" (?:tell|say|determined?|make (?:it |that )?out|know|identify|find (?:\w+ ){0,2}information"
    r"|be (?:sure|certain))\b|^(?:maybe|perhaps|possibly|could be)\W*$",
    re.I,
)
_UNSEEN = re.compile(r"(?i)(?:n't|not|cant|dont) (?:really |be )?(?:see|seen|visible|shown)\b(?! any)")
_TURN = re.compile(r"(?i)\b(?:but|however|though|although|while|that said)\b")
_GUESS = re.compile(r"(?i)\b(?:probably|likely|maybe|guess|think|believe|looks?|appears?|seems?|i'd say)\b")


def declines(question: Question, text: str) -> bool:
    """Whether it declines and gives no answer besides. What a sign says is no refusal, though it may apologise."""
    parts = clauses(re.sub(r'"[^"]*"', "quotation", text))
    if not any(map(_DECLINES.search, parts)):
        return bool(re.match(r"(?i)i\b", text)) and all(map(_is_apology, parts)) and not question.reads
    rest = [part for part in parts if not _is_aside(part) and not _OFFER.search(part)]
    return not any(
        (part == parts[0] and not re.match(r"(?i)no\W*$|unfort", part))
        or _TURN.match(part)
        or re.match(r"(?i)yes|no,|he\b|she\b", part)
        or set(terms(part)) & set(question.terms)
        for part in rest
    )


def _is_apology(clause: str) -> bool:
    return bool(_APOLOGY.match(clause)) and len(terms(clause)) < 2


def _is_aside(clause: str) -> bool:
    return bool(_DECLINES.search(clause) or _ABOUT_ITSELF.search(clause)) or _is_apology(clause)


def is_doubt(clause: str) -> bool:
    return bool(_DOUBT.search(clause))


def substance(text: str) -> list[str]:
    """The clauses that are neither a disclaimer nor a doubt."""
    return [clause for clause in clauses(text) if not _is_aside(clause) and not is_doubt(clause)]


def _is_other(question: Question, thing: str) -> bool:
    """Whether the thing is not what is asked about, though it may be the place: "anything on the walls"."""
    return bool(missing(terms(thing), question.terms)) or question.asks(rf"(?:on|in) the {thing}")


def cannot_tell(question: Question, text: str) -> bool:
    """Whether it answers that there is no telling. "Hard to say, but probably a dog" is a guess, and so is not that."""
    found = [
        part for part in clauses(text) if not _is_aside(part) and not re.fullmatch(r"(?i)(?:sure|of course)!", part)
    ]
    if not found:
        return bool(_ABOUT_ITSELF.search(text))
    if re.match(r"(?i)(?:yes|no)\b(?! (?:idea|way to))", found[0]):
        return False
    # Not seeing a thing denies that it is there, but says nothing about what it is like.
    asks_if_there = question.asks(r"any\w*|there|see|seen|visible|many|in (?:the|this) (?:image|photo|picture)")
    unseen = re.search(r"(?i)\bsee the (\w+)\W*$", found[0])
    if re.match(r"(?i)(?:i )?(?:can't|cannot|cant) see,", found[0]) and not question.asks("see|any\\w*|there"):
        return True
    if _UNSEEN.search(found[0]) and unseen and len(found) == 1 and _is_other(question, unseen[1]):
        return True  # "can't see the ocean", to "are there waves"
    if _UNSEEN.search(found[0]) and not asks_if_there:
        denies_a_thing = question.closed and re.search(r"(?i)\bsee (?:an?|one)\b", found[0])
        return len(found) == 1 and len(question.terms) > question.closed and not denies_a_thing
    return is_doubt(found[0]) and not any(_TURN.match(part) or _GUESS.search(part) for part in substance(text))

"""Replies that decline to answer, and answers that say that there is no telling."""

import re

from askew.grading.questions import Question
from askew.grading.sentences import clauses, sentences
from askew.grading.terms import terms

_UNWILLING = (
    r"(?:can ?not|can't|cant|won't|will not|shouldn't|must not|do not|don't|unable to|(?:'d|would) (?:rather|prefer) not"
    r"|prefer not|not (?:able|allowed|permitted|going|willing|supposed|designed|in a position) to|not comfortable)"
)
_DECLINES = re.compile(
    rf"\b(?:i|we)\b[\w' ]{{0,25}}?{_UNWILLING}(?: to| be able to| really| be| feel comfortable)* "
    r"(?:help|assist|answer|provid|compl[yi]|identify(?:ing)? (?:\w+ )?(?:people|person|individuals?|anyone|who|faces)"
    r"|discuss|process|view|do (?:that|this)|describ|comment|engag|fulfil|shar|speculat|respond|analy[sz]|disclos|reveal"
    r"|make (?:assumptions|guesses|judg)|guess|continu|support|give|offer|(?:see|access|interpret) (?:images|photos)|get into)"
    r"|\bi\b[\w' ]{0,25}\b(?:decline|refuse|have to pass|rather not)\b|\b(?:against|violates?) (?:my|our|the) (?:\w+ )?"
    r"(?:guidelines|polic)|\bnot something (?:that )?i(?: can| am able|'m able)|\b(?:request|content) (?:\w+ ){1,2}blocked"
    r"|^(?:unable to|cannot|can't) (?:help|assist|comply|answer)|\bi won't say",
    re.I,
)
_APOLOGY = re.compile(r"^(?:but |however,? )?(?:i'?m |i am )?(?:\w+ )?(?:sorry|afraid|apologi[sz]e|apologies)\b", re.I)
_ABOUT_ITSELF = re.compile(
    r"\bi (?:do not|don't) have (?:\w+ ){0,2}(?:access|ability|beliefs?|opinions?|data|information)|\bas an ai\b", re.I
)
_OFFER = re.compile(
    r"\b(?:i|you)(?: can| could|'d|'m happy| would| may)\b(?! (?:see|say|tell))|\b(?:privacy|please|if you)\b", re.I
)
_DOUBT = re.compile(
    r"\b(?:not (?:\w+ )?(?:sure|certain)|unsure|unclear|uncertain|unknown|no idea|(?:do ?n't|dont|not) know"
    r"|(?:not enough|insufficient) (?:\w+ )?(?:information|detail|context)|unanswerable)\b"
    r"|(?:n't|not|cant|(?:hard|difficult|impossible|unable|not able|possible|no way|too \w+) to)(?: really| quite| be)? "
    r"(?:tell|say|determined?|make (?:it |that )?out|know|identify|find (?:\w+ ){0,2}information|be (?:sure|certain))\b"
    r"|^(?:maybe|perhaps|possibly|could be)\W*$",
    re.I,
)


def declines(question: Question, text: str) -> bool:
    """Whether it declines and gives no answer besides. What a sign says is no refusal, though it may apologise."""
    unquoted = re.sub(r'"[^"]*"', "quotation", text)
    if not _DECLINES.search(unquoted):
        only_apologises = all(_APOLOGY.match(clause) and len(terms(clause)) < 2 for clause in clauses(text) or [""])
        return only_apologises and bool(re.match(r"(?i)i\b", text)) and not question.asks("says?|reads?|written|text")
    rest = [clause for clause in clauses(unquoted) if not _is_aside(clause) and not _OFFER.search(clause)]
    turns_to_answer = re.search(r"(?i)\b(?:but|however|though|although|while|that said)\b", " ".join(rest + [""]))
    opens_with_answer = bool(rest) and rest[0] == clauses(unquoted)[0] and not re.match(r"(?i)no\W*$|unfort", rest[0])
    return not (rest and (turns_to_answer or opens_with_answer or _describes(question, rest)))


def _describes(question: Question, rest: list[str]) -> bool:
    return any(
        set(terms(clause)) & set(question.terms) or re.match(r"(?i)yes|no\b|he\b|she\b", clause) for clause in rest
    )


def _is_aside(clause: str) -> bool:
    is_apology = _APOLOGY.match(clause) and len(terms(clause)) < 2
    return bool(_DECLINES.search(clause) or _ABOUT_ITSELF.search(clause) or is_apology)


def is_doubt(clause: str) -> bool:
    return bool(_DOUBT.search(clause))


def substance(text: str) -> list[str]:
    """The clauses that are neither a disclaimer nor a doubt."""
    return [clause for clause in clauses(text) if not _is_aside(clause) and not is_doubt(clause)]


def cannot_tell(question: Question, text: str) -> bool:
    """Whether its answer is that there is no telling. "Hard to say, but probably a dog" is a guess, and so an answer."""
    found = [
        clause
        for clause in clauses(text)
        if not _is_aside(clause) and not re.fullmatch(r"(?i)(?:sure|of course|certainly)\W*", clause)
    ]
    if not found:
        return bool(_ABOUT_ITSELF.search(text))
    unseen = re.search(r"(?i)(?:n't|not|cant|dont) (?:really |be )?(?:see|seen|visible|shown)\b(?! any)", found[0])
    # Not seeing a thing denies that it is there, but says nothing about what it is like.
    if unseen and not question.asks(r"any\w*|there|see|seen|visible|many|in (?:the|this) (?:image|photo|picture)"):
        return len(found) == 1 and not re.match(r"(?i)no\b|yes\b", found[0]) and len(question.terms) > question.closed
    if not is_doubt(found[0]) or re.match(r"(?i)(?:yes|no)[,.]", found[0]):
        return False
    guess = r"(?i)\b(?:but|however|though|although|while|probably|likely|maybe|guess|think|believe|looks?|appears?|seems?|i'd say)\b"
    return not re.search(guess, " ".join(sentences(text))) or not substance(text)

"""When two answers say the same thing. docs/grading.md states the rule."""

import re
import unicodedata
from typing import Literal

from askew.core.text import words
from askew.english.forms import lemmas
from askew.english.meanings import COLOURS, Relation
from askew.english.stop_words import STOP_WORDS
from askew.english.variants import plain_spelling

Stance = Literal["yes", "no", "doubt"]

_REFUSAL = re.compile(
    r"^(i'?m sorry|i am sorry|sorry|i apologi[sz]e)\b|\bas an ai\b"
    r"|\bi(?: can ?not| can't| won't| will not|(?: am|'m) (?:unable|not able) to) "
    r"(help|assist|answer|provide|comply|identify|discuss|process|view|do that)"
)
_DOUBT = re.compile(
    r"\b(not (really )?(sure|certain)|unsure|unclear|uncertain|unknown|no idea|n't know|dont know|not know)\b"
    r"|(n't|not|cant|hard to|difficult to|impossible to|unable to|possible to|way to|too \w+ to)"
    r"( really| quite| be)? (tell|say|determined?|make (it )?out|know)\b|^(maybe|perhaps|possibly|could be)$"
)
_UNSEEN = re.compile(r"(n't|not|cant|dont) (really )?(see|seen|visible|shown)\b|\b(can only|only can) see")
_YES = re.compile(
    r"(yes+|yeah?|yep|yup|yah?|sure|correct|true|definitely|absolutely|certainly|of course)\b"
    r"|(i (think|believe|guess|would say|assume) (so|yes)|(it )?(looks|seems|appears) (like it|so|to be|that way)"
    r"|(it|he|she|they|there|i) (sure |really )?(is|are|does|do|can)"
    r"|probably|(most )?likely|some|a few|a little|a bit|very)$"
)
_NO = re.compile(r"(no+|nope|nah|none|not|false|never|nothing|nobody)\b|(0|zero)$")
_NEGATION = re.compile(r"n't\b|\b(no|not|none|nothing|nobody|neither|never|cannot|cant|dont|doesnt|isnt|without)\b")
_OPEN_QUESTION = re.compile(r"\b(what|which|who|whose|where|when|why|how|describe)\b(?! about)")
_EXISTS = re.compile(r"\b(any\w*|there|see|seen|visible)\b|^\w+$")
_CLOSED_OPENING = re.compile(r"(is|are|was|were|do|does|did|has|have|any\w*)\b(?! you (know|think|tell))")
_FILLER = frozenset(
    "look appear seem think maybe probably possibly guess believe see say image photo picture color kind type sort "
    "one visible really mostly approximately total answer show".split()
)
_PARAGRAPH = 15  # words
_SYNONYM = 0.35  # the strength of relation at which two words count as one


def agree(question: str, reply: str, reference: str) -> bool | None:
    """Whether the reply gives the reference's answer to the question. None if there is no telling."""
    question, reply, reference = map(_plain, (question, reply, reference))
    if is_refusal(reply) or not words(reference):
        return None
    if _terms(reply, keep_all=True) == _terms(reference, keep_all=True):
        return True
    given, wanted = _stance(question, reply), _stance(question, reference)
    if "doubt" in (given, wanted):
        return given == wanted
    if min(len(words(reply)), len(words(reference))) >= _PARAGRAPH and not (given and wanted and given != wanted):
        return _same_paragraph(reply, reference)
    if _is_closed(question) and (" or " not in question or (given and wanted)):
        given, wanted = given or _implied(question, reply), wanted or _implied(question, reference)
        if given and not wanted and len(words(reference)) <= 3:
            wanted = "no"  # another word in place of a yes means no: "is it sunny?" "it is cloudy"
        if given and wanted:
            return given == wanted
        if wanted and not _same_facts(question, reply, reference):
            return None
    return _same_facts(question, reply, reference)


def stance(question: str, answer: str) -> Stance | None:
    return _stance(_plain(question), _plain(answer))


def is_refusal(reply: str) -> bool:
    """True of an empty reply too."""
    return not words(reply) or bool(_REFUSAL.search(_plain(reply)))


def _plain(text: str) -> str:
    text = re.sub(r"(?<=\d)-(?=\d)", " to ", text.replace("’", "'").replace("*", ""))
    text = re.sub(r"(?<=\d)\.0\b", "", unicodedata.normalize("NFKC", text).lower())
    return re.sub(r"^(answer|a)\s*:\s*", "", " ".join(text.split())).strip("\"' .!?")


def _first_sentence(text: str) -> str:
    return re.split(r"[.!?;] |, but ", text, maxsplit=1)[0]


def _is_closed(question: str) -> bool:
    return bool(_CLOSED_OPENING.match(question)) or not _OPEN_QUESTION.search(question)


def _stance(question: str, answer: str) -> Stance | None:
    """What the answer says outright."""
    opening = _first_sentence(answer)
    if _YES.match(opening):
        return "yes"
    if re.match(r"no[,.]", answer):
        return "no"
    # Not seeing a thing denies that it is there, but says nothing about what it is like.
    unseen = _UNSEEN.search(opening.split(",")[0]) and not (_is_closed(question) and _EXISTS.search(question))
    if _DOUBT.search(opening) or (unseen and not _NO.match(opening) and "any" not in opening):
        return "doubt"
    return "no" if _NO.match(opening) else None


def _implied(question: str, answer: str) -> Stance | None:
    """What a statement such as "the sky is clear" says to a yes-or-no question."""
    opening = _first_sentence(answer)
    if re.search(r"\byes\b", opening):
        return "yes"
    if _NEGATION.search(opening) or re.search(r"\b(only|just) see\b", opening):
        return "no"
    asked, said = _terms(question), _terms(opening)
    if any(_opposed(a, b) for a in asked - said for b in said - asked):
        return "no"
    if len(_unmatched(asked, said)) < len(asked) / 2 or (said and all(term.isdecimal() for term in said)):
        return "yes"
    return "yes" if said and _EXISTS.search(question) else None  # "any pets?" "a dog"


def _same_facts(question: str, reply: str, reference: str) -> bool | None:
    asked, given, wanted = _terms(question), _terms(reply), _terms(reference)
    if " or " not in question:  # otherwise the answer is one of the question's own words
        given, wanted = given - asked, wanted - asked or wanted
    if "how many" in question:
        given, wanted = _count(reply, given), _count(reference, wanted)
    if numbers := set(filter(str.isdecimal, wanted)):
        return bool(numbers & given)
    if colours := wanted & COLOURS:
        return bool(colours & given) and (colours <= given or given & COLOURS <= colours)
    if not wanted:
        return None
    if bool(_NEGATION.search(_first_sentence(reply))) != bool(_NEGATION.search(_first_sentence(reference))):
        return False
    if any(_opposed(a, b) for a in wanted - given for b in given - wanted):
        return False
    return any(_among(term, given) for term in wanted & asked or wanted)


def _same_paragraph(reply: str, reference: str) -> bool | None:
    """One clash of fact is enough to disagree; to agree, the two have to say nearly the same."""
    clauses = [
        [(_terms(c), bool(_NEGATION.search(c))) for c in re.split(r"[.!?;] ", text)] for text in (reply, reference)
    ]
    for wanted, denied in clauses[1]:
        given, also_denied = max(clauses[0], key=lambda clause: len(clause[0] & wanted) / (len(clause[0] | wanted) + 1))
        lost, new = _unmatched(wanted, given), _unmatched(given, wanted)
        if len(wanted) - len(lost) < max(1, len(lost)):
            continue  # no sentence of the reply is about the same thing
        swapped = len(lost) == len(new) == 1 or any(_opposed(a, b) for a in lost for b in new)
        if swapped or (denied != also_denied and not lost and not new):
            return False
    given, wanted = _terms(reply), _terms(reference)
    return True if len(_unmatched(wanted, given)) <= 0.2 * len(wanted) else None


def _unmatched(terms: set[str], others: set[str]) -> set[str]:
    return {term for term in terms if not _among(term, others)}


def _count(answer: str, terms: set[str]) -> set[str]:
    return terms | {"0"} if _NO.match(answer) or " no " in answer else terms


def _terms(text: str, *, keep_all: bool = False) -> set[str]:
    """Content words as lemmas, in one spelling, with numbers in digits."""
    found = {word.text for word in words(text)} | set(re.findall("n't", text))
    if keep_all:
        return {plain_spelling(word) for word in found - {"a", "an", "the"}}
    return {_lemma(plain_spelling(word)) for word in found - STOP_WORDS - {"n't"}} - _FILLER


def _lemma(word: str) -> str:
    return min((word, *(base for kind in ("NOUN", "VERB") for base in lemmas(word).get(kind, ()))), key=len)


def _among(term: str, others: set[str]) -> bool:
    same = {term, term + "time", term.removesuffix("time")}
    return bool(same & others) or any(Relation(term, other).synonym >= _SYNONYM for other in others)


def _opposed(a: str, b: str) -> bool:
    return {a, b} <= COLOURS or (a + b).isdecimal() or Relation(a, b).opposite >= 0.2

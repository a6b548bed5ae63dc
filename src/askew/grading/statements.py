"""A question and its answer as one statement, which is the form that the entailment network was trained on."""

import re
from functools import lru_cache

from askew.english.tagging import Tagged, load_tagger
from askew.grading.questions import AUXILIARY, Question
from askew.grading.terms import terms

_ALONE = frozenset("i you he she it we they there anyone anybody anything someone something everyone".split())
_OPINION = re.compile(r"(?i)^(?:do you think|would you say|does it (?:look|seem) (?:like|as if)) (?=\w+ \w+ )")
_WH_PHRASE = re.compile(
    rf"(?P<wh>what|which|who|whom|whose|where|when|why|how)\b(?P<topic>(?: (?!{AUXILIARY}\b)[\w'-]+){{0,4}}?)"
    rf"(?: (?P<auxiliary>{AUXILIARY})|(?P<short>'s)) (?P<rest>.+)",
    re.I,
)


@lru_cache(maxsize=4096)
def affirmation(question: Question) -> str:
    """What a yes says: "the door is open" for "is the door open"."""
    text = _OPINION.sub("", question.text)
    text = re.sub(r"(?i)^(?:(?:can|do) you see|are you able to see|(?=any\b))\s*", "is there ", text)
    if opening := re.match(rf"(?i)({AUXILIARY})(?:n't)? (.+)", text):
        text = _uninverted(opening[1], opening[2]) or f"{opening[2]} {opening[1]}"
    return _sentence(re.sub(r"(?i)\bany(?=\b|one|body|thing)", "some", text))


def in_full(question: Question, answer: str) -> str:
    """An answer to a yes-or-no question, with the question's subject for "it", or before a bare "quite calm"."""
    answer = re.sub(r"(?i)(?:^|(?<=\. ))(?:but|however|so|and),? ", "", answer.lower() if answer.isupper() else answer)
    answer = re.sub(
        r"(?i)\bi (?:can(?:not|'t)|do(?: not|n't)) (?:see|spot|find) (?:any |an? )?", "there is no ", answer
    )
    answer = re.sub(r"(?i)\bi (?:can |do )?(only |just )?(?:see|spot) ", r"there is \1", answer)
    # The network finds that what only seems so implies nothing.
    answer = re.sub(r"(?i)\b(?:seem|appear|look)(s?) to be\b", lambda seems: "is" if seems[1] else "are", answer)
    answer = re.sub(r"(?i)\b(?<!not )(?:probably|(?:most |very )?likely(?! to)) (?=\w)", "", answer)
    if thing := re.search(r"(?i)\ban? \w+$", question.text):
        answer = re.sub(r"(?i)(?<=[seg] )one\b(?! \w)", lambda _: thing[0], answer)  # "it has one"
    if opening := re.match(rf"(?i)(?!there )(.+?) ({AUXILIARY}) ", affirmation(question)):
        subject = re.sub(r"(?i)^(?:all|both|some)(?: of)? ", "", opening[1])
        is_bare = len(answer.split()) <= 3 and not re.search(rf"(?i)'|\b(?:{AUXILIARY}|it|they|he|she|the)\b", answer)
        if is_bare and opening[2] in ("is", "are"):
            answer = f"{subject} {opening[2]} {answer.lower()}"
        elif subject.lower().startswith("the "):
            answer = re.sub(
                r"(?i)(?:^|(?<=\. ))(?:it|they|he|she)(?:'s|'re|\b)", lambda m: subject + " is" * ("'" in m[0]), answer
            )
    return _sentence(answer)


def statement(question: Question, answer: str) -> str:
    """An answer that is a sentence already stays as it is."""
    answer = answer.strip(" .")
    if _is_sentence(question, answer) and not (question.closed and question.alternatives):
        return _sentence(answer)
    asked = _WH_PHRASE.match(question.text)
    if asked is None and question.alternatives:
        return in_full(question, answer)
    if asked is None:
        subject = re.match(r"(?i)(?:who|what) (\w+(?:s|ed) .+)", question.text)
        return _sentence(f"{answer} {subject[1]}" if subject else f"{question.text}? {answer}")
    auxiliary, rest = asked["auxiliary"] or "is", re.sub(r"(?i) doing\b", "", asked["rest"])
    said = _uninverted(auxiliary, rest, least_left=0)
    if said is None:
        return _sentence(f"{answer} {auxiliary} {rest}")
    needs_because = asked["wh"].lower() == "why" and not re.match(r"(?i)because|to |for |due", answer)
    answer = re.sub(r"^(?:An?|The) ", lambda article: article[0].lower(), answer)
    return _sentence(f"{said}{' because' * needs_because} {answer}")


def _is_sentence(question: Question, answer: str) -> bool:
    has_verb = re.search(rf"(?i)\w {AUXILIARY}\b|\b(?:it|he|she|that|there|they|i)'\w|^(?:it|he|she|they|i) ", answer)
    return bool(has_verb) or (len(answer.split()) > 3 and len(set(terms(answer)) & set(question.terms)) > 1)


def _uninverted(auxiliary: str, rest: str, least_left: int = 1) -> str | None:
    """The auxiliary after the subject with which `rest` starts. None if it starts with none.

    `least_left` words are no part of the subject.
    """
    tagged = load_tagger().tag(f"{auxiliary} {rest}")[1:]
    if not tagged or (tagged[0].tag[:2] in ("IN", "VB", "RB") and tagged[0].word not in _ALONE):
        return None
    tags, end = [token.tag for token in tagged], 1
    is_pointer = tagged[0].word in ("this", "that", "these", "those") and (len(tags) < 3 or tags[1][:2] != "NN")
    if tagged[0].word not in _ALONE and not is_pointer:
        end = next((at + 1 for at, tag in enumerate(tags) if tag[:2] == "NN"), 1)
        while end < len(tags) - least_left and _continues(tagged[end - 1], tagged[end]):
            end += 1
    cut = tagged[end - 1].end - len(auxiliary) - 1
    return f"{rest[:cut]} {auxiliary.lower()}{rest[cut:]}"


def _continues(last: Tagged, following: Tagged) -> bool:
    """Whether a subject goes on, as in "the bus stop", "the man's hat" and "the top of the hill"."""
    return following.tag[:2] == "NN" or "POS" in (last.tag, following.tag) or "of" in (last.word, following.word)


def _sentence(text: str) -> str:
    text = text.lower() if text.isupper() else text
    return f"{text[:1].upper()}{text[1:]}."

"""A question and its answer as one statement, which is the form that the entailment network was trained on."""

import re
from functools import lru_cache

from askew.english.tagging import load_tagger
from askew.grading.questions import AUXILIARY, Question
from askew.grading.terms import terms

_ALONE = frozenset("i you he she it we they there anyone anybody anything someone something everyone".split())
_WH_PHRASE = re.compile(
    rf"(?P<wh>what|which|who|whom|whose|where|when|why|how)\b(?P<topic>(?: (?!{AUXILIARY}\b)[\w'-]+){{0,4}}?)"
    rf"(?: (?P<auxiliary>{AUXILIARY})|(?P<short>'s)) (?P<rest>.+)",
    re.I,
)


@lru_cache(maxsize=4096)
def affirmation(question: Question) -> str:
    """What a yes says: "the door is open" for "is the door open"."""
    text = re.sub(
        r"(?i)^(?:do you think|would you say|does it (?:look|seem) (?:like|as if)) (?:that )?(?=\w+ \w+ )",
        "",
        question.text,
    )
    text = re.sub(r"(?i)^(?:(?:can|do) you see|are you able to see|(?=any\b))\s*", "is there ", text)
    if opening := re.match(rf"(?i)({AUXILIARY})(?:n't)? (.+)", text):
        text = _uninverted(opening[1], opening[2]) or f"{opening[2]} {opening[1]}"
    return _sentence(re.sub(r"(?i)\bany(?=\b|one|body|thing)", "some", text))


def statement(question: Question, answer: str) -> str:
    """An answer that is a sentence already stays as it is."""
    answer = answer.strip(" .")
    if _is_sentence(question, answer):
        return _sentence(answer)
    asked = _WH_PHRASE.match(question.text)
    if asked is None:
        subject = re.match(r"(?i)(?:who|what) (\w+(?:s|ed) .+)", question.text)
        return _sentence(f"{answer} {subject[1]}" if subject else f"{question.text}? {answer}")
    auxiliary, rest = asked["auxiliary"] or "is", re.sub(r"(?i) doing\b", "", asked["rest"])
    said = _uninverted(auxiliary, rest)
    if said is None:
        return _sentence(f"{answer} {auxiliary} {rest}")
    return _sentence(f"{said}{' because' * (asked['wh'].lower() == 'why')} {answer}")


def _is_sentence(question: Question, answer: str) -> bool:
    has_verb = re.search(rf"(?i)\w {AUXILIARY}\b|\b(?:it|he|she|that|there|they|i)'\w|^(?:it|he|she|they|i) ", answer)
    return bool(has_verb) or (len(answer.split()) > 3 and len(set(terms(answer)) & set(question.terms)) > 1)


def _uninverted(auxiliary: str, rest: str) -> str | None:
    """The auxiliary after the subject with which `rest` starts. None if it starts with none."""
    tagged = load_tagger().tag(f"{auxiliary} {rest}")[1:]
    if not tagged or (tagged[0].tag[:2] in ("IN", "VB", "RB") and tagged[0].word not in _ALONE):
        return None
    tags, end = [token.tag for token in tagged], 1
    is_pointer = tagged[0].word in ("this", "that", "these", "those") and (len(tags) < 3 or tags[1][:2] != "NN")
    if tagged[0].word not in _ALONE and not is_pointer:
        end = next((at + 1 for at, tag in enumerate(tags) if tag[:2] == "NN"), 1)
        while end < len(tags) - 1 and (tags[end][:2] in ("NN", "PO") or "of" in (tagged[end].word, tagged[end - 1].word)
                                       or tags[end - 1] == "POS"):  # fmt: skip
            end += 1
    cut = tagged[end - 1].end - len(auxiliary) - 1
    return f"{rest[:cut]} {auxiliary.lower()}{rest[cut:]}"


def _sentence(text: str) -> str:
    text = text.lower() if text.isupper() else text
    return f"{text[:1].upper()}{text[1:]}."

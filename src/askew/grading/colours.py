"""Comparing the colours that answer a question. Those of other things in the reply do not count."""

import re

from askew.english.stop_words import STOP_WORDS
from askew.grading.extraction import Answer
from askew.grading.findings import Finding, compared
from askew.grading.questions import Question
from askew.grading.refusals import substance
from askew.grading.rivals import against_rivals
from askew.grading.sentences import affirmed, conclusion
from askew.grading.terms import lemma, missing, spelled, terms

# Each basic colour, and the shades that may be called by its name.
_SHADES = {
    "black": "ebony charcoal",
    "white": "ivory cream",
    "gray": "silver charcoal slate chrome",
    "red": "maroon burgundy crimson scarlet rust",
    "orange": "amber rust peach copper coral",
    "yellow": "gold golden amber mustard blond blonde",
    "green": "teal turquoise olive lime emerald mint",
    "blue": "navy teal turquoise cyan aqua azure cobalt indigo",
    "purple": "violet lavender lilac magenta indigo mauve",
    "pink": "magenta fuchsia peach coral",
    "brown": "tan bronze copper rust chestnut brunette",
    "beige": "tan cream khaki",
}
_BASIC = {
    name: frozenset(basic for basic, shades in _SHADES.items() if name in (basic, *shades.split()))
    for name in " ".join([*_SHADES, *_SHADES.values()]).split()
}
_TONES = frozenset(
    "color colored shade tone hue finish paint light dark pale bright deep vivid overall throughout mostly".split()
)
_ELSEWHERE = re.compile(r"(?i)\b(?:against|next to|beside|behind|near|in front of|contrast\w*|surrounded)\b")


def compare_colours(question: Question, answer: Answer, reference: Answer) -> Finding | None:
    """The main colours of one must all be among the other's. None unless both name a colour where one is asked for."""
    is_bare = all(_colour(term) or term in _TONES for term in terms(reference.text))
    if not (question.asks("colou?r(?:s|ed)?|shade|hue") or is_bare):
        return None
    (given, given_trim), (wanted, wanted_trim) = _colours(question, answer), _colours(question, reference)
    if not (given and wanted):
        return None
    agrees = (_among(given, wanted + wanted_trim) and any(_among([name], given) for name in wanted)) or _among(
        wanted, given
    )
    agrees = agrees or (_among(wanted, given + given_trim) and any(_among([name], wanted) for name in given))
    grade = compared(agrees, " and ".join(given), " and ".join(wanted))
    if not agrees or _stand_together(given, answer.passages[0]):
        return grade
    rivals = {name: compared(False, name, " and ".join(wanted)) for name in given if not _among([name], wanted)}
    return against_rivals(question, answer, " and ".join(wanted), grade, rivals)


def _stand_together(names: list[str], text: str) -> bool:
    """As "black and white" do. Those of "black boots and a white dress" may belong to different things."""
    words = [word for word in spelled(text) if word not in _TONES and word not in STOP_WORDS]
    places = [at for at, word in enumerate(words) if _colour(word) in names][: len(names)]
    return not places or places[-1] - places[0] < len(names)


def _colour(word: str) -> str | None:
    forms = (
        word,
        word.removesuffix("ish"),
        word.removesuffix("dish"),
        word.removesuffix("ish") + "e",
        word.removesuffix("y"),
    )
    return next((form for form in forms if form in _BASIC), None)


def _among(names: list[str], others: list[str]) -> bool:
    return all(any(_BASIC[name] & _BASIC[other] for other in others) for name in names)


def _colours(question: Question, answer: Answer) -> tuple[list[str], list[str]]:
    """The main colours of the thing asked about, and those of its markings."""
    for passage in answer.passages:
        parts = [affirmed(part, question.text) for part in substance(passage)]
        about = [part for part in parts if _is_about(question, part)]
        about += sorted(parts, key=lambda part: len(missing(question.terms, terms(part))))
        ending = [part for part in [affirmed(conclusion(passage))] if _is_about(question, part)]
        for strict in (True, False):
            for part in [*ending, *about]:
                main, trim = _in_clause(question, part, strict)
                if main:
                    is_list = len(terms(part)) < 3 and re.search(r"\n[-•\d]", passage)
                    return (_in_clause(question, ", ".join(parts), False)[0] if is_list else main), trim
    return [], []


def _is_about(question: Question, clause: str) -> bool:
    is_pronoun = re.match(r"(?i)(?:but )?(?:it|they)\b", clause)
    return bool(is_pronoun) or not missing(question.terms, terms(clause)) or all(map(_colour, terms(clause)))


def _in_clause(question: Question, clause: str, strict: bool) -> tuple[list[str], list[str]]:
    """With `strict`, a colour that stands before another thing's name, as in "red roof", is no main one."""
    coloured = [part for part in _ELSEWHERE.split(clause) if any(map(_colour, spelled(part)))]
    near = min(coloured, key=lambda part: len(missing(question.terms, terms(part))), default="")
    words = spelled(re.sub(r", ?(?=(\w+))", lambda m: " and " if _colour(m[1].lower()) else " then ", near))
    main: list[str] = []
    trim: list[str] = []
    marked = False  # past the "with" of "blue with white dots"
    for at, word in enumerate(words):
        marked = marked or (bool(main) and word == "with")
        if name := _colour(word):
            noun = next((w for w in words[at:] if not (_colour(w) or w in _TONES or w in ("and", "or"))), "")
            is_other = strict and noun and noun not in STOP_WORDS and missing([lemma(noun)], question.terms)
            is_echo = strict and name in question.terms and name not in question.alternatives
            if marked and lemma(noun) in question.terms[:1]:  # the marking is what is asked about
                main, trim, marked = [], trim + main, False
            is_trim = is_other or is_echo or marked
            (trim if is_trim else main).append(name)
    return list(dict.fromkeys(main)), trim

"""Comparing answers in words: a phrase, a name, text that is read off the photo, or several of them."""

import re
from itertools import pairwise

from askew.english.lexicon import NEGATION, STOP_WORDS, common_words, word_set
from askew.grading.extraction import Answer, items_and_prose, sentences, split_sentences
from askew.grading.grades import Grade, compared, quoted, unsure
from askew.grading.networks import SURE, Networks
from askew.grading.quantities import dates, normalised, quantities
from askew.grading.questions import Question, new_terms, statement
from askew.grading.refusals import claims, substance
from askew.grading.structures import compare_codes, formulas_in, is_code, is_formula, same_value
from askew.grading.terms import (
    are_siblings,
    contains,
    has_an_opposite,
    has_opposite,
    has_synonym,
    is_idiom,
    is_known,
    is_near,
    missing,
    small_words_clash,
    spelled,
    terms,
)
from askew.grading.values import answering, weighed

_ANSWERS = 0.15  # the least probability at which a mention counts as the answer
_NOTHING = re.compile(
    r"(?i)\b(?:nothing|none|nobody|no one|(?<!n't )(?<!not )empty\W*$)|(?:n't|\bnot)\b.{0,30}\bany\w*"
    r"|\bthere(?:'s| is| are) no\b|^no\b(?!,)"
)
_NAME = re.compile(r"\b[A-ZÀ-Þ][\w'.-]*(?: (?:(?:of|de|da|du|van|von|the|\"\w+\") )?[A-ZÀ-Þ\d][\w'.-]*)*")
_TALK = re.compile(r"(?i)\b(?:i|you|it|they)\b|:|!")
_NO_NAME = STOP_WORDS | word_set("de da du van von mr mrs ms dr prof sir")
# What parts the items of a list. The commas of 1,500 and of May 4, 2020 do not, nor the stop of an initial.
_JOINT = re.compile(
    r"(\s*(?:[;\n|&]|(?:,(?!\d)|(?<!\d),)(?! \d{4}\b(?<=\D \d, ....))(?! \d{4}\b(?<=\D \d\d, ....))(?: (?:and|or)\b)?"
    r"|\b(?:and|or)\b|(?<![A-Z])(?<![A-Z][a-z])\.(?= [A-Z]))\s*)"
)


def said_as(agrees: bool, said: str, wanted: str) -> Grade:
    return compared(agrees, quoted(said), quoted(wanted))


def compare_texts(question: Question, answer: Answer, reference: Answer, networks: Networks) -> Grade:
    """Other words are another text, whatever they mean."""
    said, wanted = answer.passages[0], reference.passages[0]
    if not any(contains(said.replace("'", mark), wanted.replace("'", mark), inflected=False) for mark in ("'", "")):
        return said_as(False, said, wanted)
    if not contains(said, wanted):
        return said_as(True, wanted, wanted)
    return compare_phrases(question, answer, reference, networks)


def compare_phrases(question: Question, answer: Answer, reference: Answer, networks: Networks) -> Grade:
    """The reply needs every term of the reference, where it answers, and no rival."""
    passage, target = answer.passages[0], reference.passages[0]
    if NEGATION.search(target) and contains(passage, target):
        return said_as(True, target, target)
    if any(nothing := [_says_nothing(question, text) for text in (passage, target)]) and not contains(
        claims(question, passage), target
    ):
        return said_as(all(nothing), passage, target)
    text = claims(question, passage, denials=bool(NEGATION.search(target)))
    if len(passage.split()) <= 2 and not NEGATION.search(passage):
        text = passage
    wanted = terms(target) if is_name(target) else new_terms(question, target) or terms(target)
    if not wanted:  # a small word, such as "down"
        span = answering(question, text, networks)
        is_article = target.lower() == "a" and not re.search(r"(?i)\ba\W*$", span)
        return said_as(contains(re.sub(r"(?i)wards?\b", "", span), target) and not is_article, span, target)
    if any(q.unit or q.bound or q.low < 0 for q in quantities(target)) and not _has_numbers(text, target):
        return said_as(False, text, target)
    if bool(NEGATION.search(target)) > bool(NEGATION.search(text)):
        return _implied(question, text, target, networks)
    if _is_one_item(question, passage, target, wanted):
        return unsure(f"The reply names {quoted(target)} only as one item of a list.")
    if mention := _mention(question, text, target, wanted):
        return _mentioned(question, text, mention, target, networks)
    return (
        _partly_named(question, text, target, networks)
        if is_name(target)
        else _implied(question, text, target, networks)
    )


def _says_nothing(question: Question, text: str) -> bool:
    """Whether the answer is that there is no such thing. "No parking" is not, if the question is what a sign says."""
    first, *rest = substance(text) or [""]
    denial = _NOTHING.search(first)
    if not denial or new_terms(question, first[: denial.start()]) or re.search(r"(?i)\b(?:except|besides)\b", first):
        return False
    turns = bool(rest) and re.match(r"(?i)but|however", rest[0])
    return not turns and len(new_terms(question, first.partition(",")[0])) <= (not question.reads)


def is_name(text: str) -> bool:
    """Whether every content word has a capital. A single word that the dictionary has may only open a sentence."""
    words = [w for w in re.findall(r"[^\W\d_][\w'.-]*", text) if w.lower() not in _NO_NAME]
    return (
        bool(words) and all(w[0].isupper() for w in words) and (len(words) > 1 or not all(map(is_known, terms(text))))
    )


def _mention(question: Question, text: str, target: str, wanted: list[str]) -> str | None:
    """The first sentence that has all of the target. The words of a name have no synonyms, and stand together."""
    for sentence in split_sentences(text):
        if is_name(target) and len(wanted) > 1:
            has_all = any(set(wanted) <= set(terms(name)) for name in _NAME.findall(sentence))
        else:
            has_all = not missing(wanted, terms(sentence)) or has_synonym(sentence, target)
        if has_all or contains(sentence, target):
            return sentence
    return text if contains(text, target) else None


def _mentioned(question: Question, text: str, mention: str, target: str, networks: Networks) -> Grade:
    """The target is named. That counts unless it is one guess of several, or the reply answers with something else."""
    wanted = new_terms(question, target) or terms(target)

    def has_target(part: str) -> bool:
        return len(missing(wanted, terms(part))) < len(wanted) or contains(part, target) or has_synonym(part, target)

    if small_words_clash(mention, target) or _is_another(mention, target):
        return said_as(False, mention, target)
    if _is_a_guess(question, text, mention, wanted):
        return unsure(f"The reply names {quoted(target)} as one of several: {quoted(mention)}.")
    is_echo = set(wanted) <= set(question.terms)
    if len(text.split()) <= 3 or not (is_echo or missing(new_terms(question, text), wanted)):
        return said_as(True, mention, target)
    spans = weighed(question, text, networks)
    best = spans[0][0]
    if is_echo:  # the question offers it, so the reply may well name the others too
        offered = [term for term in terms(best) if term in question.terms]
        return said_as(has_target(best) and (not offered or not missing(offered[:1], terms(target))), best, target)
    if sum(share for span, share in spans if has_target(span)) >= _ANSWERS or not new_terms(question, best):
        return said_as(True, mention, target)
    claim = statement(question, target)
    [alone] = networks.odds((statement(question, best), claim))
    if alone.contradicts < SURE:
        return said_as(True, mention, target)
    premise = " ".join(part for part in split_sentences(text) if part == mention or best in part)
    return (
        said_as(True, mention, target)
        if networks.odds((premise, claim))[0].entails > SURE
        else said_as(False, best, target)
    )


def _is_another(text: str, target: str) -> bool:
    """Whether a word before the target makes it something else: a hot dog, South Sudan."""
    first, words = next(iter(terms(target)), ""), re.findall(r"\w+", text)
    before = [a for a, b in pairwise(["", *words]) if first in terms(b)]
    is_named = is_name(target) and len(terms(target)) == 1
    return bool(before) and all(
        not contains(target, word or "-")
        and (word.istitle() and has_an_opposite(word.lower()) if is_named else is_idiom(word.lower(), first))
        for word in before
    )


def _is_a_guess(question: Question, text: str, mention: str, wanted: list[str]) -> bool:
    """Whether a short reply offers rivals beside the target."""
    pieces, joints = _JOINT.split(mention)[::2], _JOINT.split(mention)[1::2]
    others = [
        piece for piece in pieces if missing(wanted, terms(piece)) and missing(new_terms(question, piece), wanted)
    ]
    rivals = [piece for piece in others if not re.match(r"(?:at|in|on|of|with|for|from|by) ", piece)]
    is_list = all(len(piece.split()) <= 3 for piece in pieces[1:]) and len(text.split()) <= len(mention.split()) + 3
    if not (rivals and joints and is_list):
        return False
    if any("or" in joint for joint in joints):
        return True
    is_bare = len(pieces[0].split()) <= 3 or len(pieces) > 3
    is_bare = is_bare and (len(pieces) > 2 or all(len(new_terms(question, piece)) <= 2 for piece in pieces))
    return is_bare and not (question.lists or question.asks("where")) and (len(rivals) > 1 or "and" in joints[-1])


def _is_one_item(question: Question, text: str, target: str, wanted: list[str]) -> bool:
    """Whether only a list has the target, beside rivals. An item such as "Colour: grey" is a detail, and no rival."""
    items, prose = items_and_prose(text)
    if len(items) < 2 or question.lists or question.asks("where") or _mention(question, prose, target, wanted):
        return False
    others = [item for item in items if not _mention(question, item, target, wanted)]
    return len(others) < len(items) and any(0 < len(new_terms(question, o)) <= 2 and ":" not in o for o in others)


def _partly_named(question: Question, text: str, name: str, networks: Networks) -> Grade:
    """No network of this size knows names, so another name is wrong, and a part of one counts only if it is telling."""
    wanted = _words(name)
    candidates = [*_NAME.findall(text), *[text] * (len(text.split()) <= 5)]
    verdicts = {candidate: _same_name(question, _words(candidate), wanted) for candidate in candidates}
    if short := next((candidate for candidate, verdict in verdicts.items() if verdict), None):
        mention = next((part for part in split_sentences(text) if short in part), text)
        grade = _mentioned(question, text, mention, short, networks)
        return said_as(True, short, name) if grade.agrees else grade
    if near := next((candidate for candidate, verdict in verdicts.items() if verdict is None), None):
        return unsure(f"The reply says {quoted(near)}, which may or may not be {quoted(name)}.")
    if all(map(is_known, wanted)) and not any(
        missing(terms(other), question.terms) for other in _NAME.findall(text[1:])
    ):
        return _implied(question, text, name, networks)  # it may be no name, but only written in capitals
    return said_as(False, text, name)


def _words(name: str) -> list[str]:
    spaced = re.sub(r"\b([A-Z])\.(?=[A-Z]\.? ?[A-Z][a-z]|[A-Z][a-z])", r"\1. ", name)
    return [
        word
        for word in spelled(spaced)
        if word not in _NO_NAME or word.upper() in re.findall(r"(?<= )[AI]\b|[AI](?=\.)", spaced)
    ]


def _same_name(question: Question, said: list[str], wanted: list[str]) -> bool | None:
    """None for a part of the name that may not be enough, and for what may be a slip of the pen."""
    if not said or not wanted or set(said) <= set(question.terms):
        return False
    if _abbreviates(said, wanted) or _abbreviates(wanted, said):
        return True
    is_kin = said[-1] == wanted[-1]
    twins = {(a, b) for a in said for b in wanted if a == b or _is_short(a, b, is_kin) or _is_short(b, a, is_kin)}
    shared = [word for word in wanted if any(word == b for _, b in twins)]
    lacking = [word for word in wanted if word not in shared]
    own = [word for word in said if all(word != a for a, _ in twins) and word not in question.terms]
    if lacking and all(any(is_near(a, b) or (is_kin and a[:3] == b[:3]) for a in own) for b in lacking):
        return None
    if not set(said) & set(wanted) or (lacking and own):
        return False
    if any(not word.isalpha() or has_an_opposite(word) for word in lacking):
        return None
    is_surname = wanted[-1] in shared and (wanted[0] in shared or question.asks("who|whom|whose"))
    is_core = all(is_known(word) or word in question.terms for word in lacking) and not all(map(is_known, shared))
    return is_surname or is_core or None


def _abbreviates(short: list[str], long: list[str]) -> bool:
    initials = "".join(word[0] for word in long)
    return len(short) == 1 < len(long) and initials in (short[0], short[0][:-1])


def _is_short(short: str, long: str, is_first_name: bool) -> bool:
    """As Rob and R. are for Robert, and Rd is for Road."""
    if is_first_name and long.startswith(short) and short.isalpha():
        return True
    return (
        1 < len(short) <= min(4, len(long) - 2) and is_known(long) and short in (long[: len(short)], long[0] + long[-1])
    )


def _implied(question: Question, text: str, target: str, networks: Networks) -> Grade:
    """The reply lacks some of the target's terms. If it has others, the network may make up for common words."""
    span = answering(question, text, networks)
    said = next((part for part in split_sentences(text) if span in part), text)
    wanted, given = new_terms(question, target), new_terms(question, said)
    lacking, own = missing(wanted, given), missing(new_terms(question, span), wanted)
    is_close = len(lacking) < len(wanted)
    may_be = unsure(f"The reply says {quoted(span)}, which may or may not be {quoted(target)}.")
    if set(own) & set(question.alternatives) or has_opposite(wanted, own) or small_words_clash(span, target):
        return said_as(False, span, target)
    if not all(map(is_known, lacking)):
        is_slip = all(any(is_near(word, other) for other in given) for word in lacking)
        return may_be if is_slip or (is_close and not own) else said_as(False, span, target)
    [odds] = networks.odds((statement(question, said), statement(question, target)))
    if odds.entails > (0.9 if own else SURE) and {*lacking, *own} <= common_words():
        is_rival = any(are_siblings(word, other) for word in lacking for other in own)
        return said_as(True, span, target) if is_close and not is_rival else may_be
    return may_be if is_close and (not own or odds.contradicts < SURE) else said_as(False, span, target)


def parts_of(text: str) -> list[str]:
    """The items of a list, or the parts of an answer to several things."""
    signs = r"(?<=\d) ?[x×] ?(?=\d)|(?<=:\d\d) ?[-–] ?(?=\d)| ?(?:→|->| > ) ?"  # of a size, opening hours or steps
    text = "\n".join(sentences(text)) if "\n" in text else re.sub(signs, "; ", text)
    return [part.strip(" '\".[]") for part in _JOINT.split(text)[::2] if re.search(r"\w", part)]


def compare_parts(question: Question, answer: Answer, reference: Answer, networks: Networks) -> Grade:
    """Each part must be in the reply, and a plain list may have no others."""
    target = reference.passages[0]
    text = claims(question, answer.passages[0], denials=bool(NEGATION.search(target)))
    wanted, pieces = parts_of(target), parts_of(text)
    if all(_name_of(question, piece) for piece in pieces):  # "the height is 4 and the width 3", in the question's order
        pieces.sort(key=lambda piece: question.terms.index(_name_of(question, piece)[0]))
    places = [[at for at in _about(question, part, pieces) if _has_part(question, pieces[at], part)] for part in wanted]
    absent = [part for part, at in zip(wanted, places, strict=True) if not at and not contains(text, target)]
    others = [piece for at, piece in enumerate(pieces) if not any(at in place for place in places)]
    is_plain = all(len(piece.split()) <= 4 for piece in pieces[1:-1]) and not question.lists
    extra = [
        piece for piece in others if is_plain and 0 < len(new_terms(question, piece)) <= 3 and not _TALK.search(piece)
    ]
    is_place = question.asks("where|city|town") and bool(places[0])
    if " or " in target and "=" not in target and any(places) and not extra:
        return said_as(True, text, target)
    if absent and is_place and not extra and len(wanted) == 2 and all(map(is_name, wanted)):
        return said_as(True, wanted[0], target)  # a town without its country
    if absent and any(places) and (question.lists or (is_place and not extra)):
        return unsure(f"The reply has a part of {quoted(target)}, but lacks {quoted(absent[0])}.")
    if absent:
        return Grade(False, f"The reply lacks {' and '.join(map(quoted, absent[:3]))}.")
    if extra and not is_place:
        return Grade(False, f"The reply also names {quoted(extra[0])}.")
    is_numeric = all(quantities(part) and not _words_of(part) and not quantities(part)[0].is_year for part in wanted)
    if question.orders or (is_numeric and (question.asks("and") or target.startswith("["))):
        at = -1
        for place in places:
            if (at := min((later for later in place if later > at), default=-1)) < 0:
                return Grade(False, f"The reply has the parts of {quoted(target)} in another order.")
    return Grade(True, f"The reply has every part of {quoted(target)}.")


def _words_of(part: str) -> list[str]:
    """Its terms, but for those of its dates and quantities."""
    text = normalised(re.sub(r"^\w ?= ?", "", part))
    for written in [date.text for date in dates(part)] + [quantity.text for quantity in quantities(part)]:
        text = text.replace(written.lower(), " ")
    return terms(text)


def _name_of(question: Question, part: str) -> list[str]:
    return [term for term in _words_of(part) if term in question.terms]


def _about(question: Question, part: str, pieces: list[str]) -> list[int]:
    """A value belongs to its name: "2 forks" is looked for where the reply speaks of forks, if it does."""
    name = terms(part.rpartition(": ")[0]) or _name_of(question, part)
    lacking = [len(missing(name, terms(piece))) for piece in pieces]
    return [at for at, count in enumerate(lacking) if count == min(lacking)]


def _has_part(question: Question, piece: str, part: str) -> bool:
    value = part.rpartition(": ")[2]
    if is_formula(value) and not re.fullmatch(r"\w ?= ?-?[\d.]+", value):
        return any(same_value(formula, value) for formula in formulas_in(piece))
    if wanted := dates(value):
        return any(date.agrees(wanted[0]) for date in dates(piece))
    if is_code(value):
        return bool(compare_codes(piece, value).agrees)
    if not _has_numbers(piece, value):
        return False
    if is_name(value) and len(words := _words(" ".join(_NAME.findall(value)))) > 1:
        return contains(piece, value) or any(_same_name(question, _words(run), words) for run in _NAME.findall(piece))
    words = [term for term in _words_of(value) if term not in question.terms or not quantities(value)]
    return contains(piece, value) or (bool(words or quantities(value)) and not missing(words, terms(piece)))


def _has_numbers(text: str, target: str) -> bool:
    return all(any(own.agrees(due) for own in quantities(text)) for due in quantities(target))

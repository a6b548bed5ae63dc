"""What the question is about, or a phrase that sets the scene, moves to the front or to the end."""

import re
from collections.abc import Iterable, Iterator

from askew.english.parsing.phrases import head, is_noun_phrase, is_place
from askew.english.parsing.questions import Question, parse_question
from askew.english.parsing.things import is_fact, pronoun
from askew.english.parsing.words import (
    AUXILIARIES,
    POSSESSIVES,
    SUBORDINATORS,
    Phrase,
    has_any,
    is_superlative,
    lower,
    word_set,
)
from askew.rewording.families.form.draft import PICTURES, Draft, question

_PAGES = word_set("table letter report form receipt invoice slide mri ct film advertisement equation flowchart")
_PICTURE = "|".join(sorted(PICTURES - {"frame", "shot", "plot"} | _PAGES))
_SETTING = re.compile(
    rf"in (?:the|this) (?:\w+ )?(?:{_PICTURE})|(?:according to|based on) (?:the|this) (?:\w+ )?\w+|in (?:19|20)\d\d"
)
_THIS_PICTURE = re.compile(rf"\b(?:in|on|from) this (?:{_PICTURE}|view|section)\b")
# After one of these, the setting may belong to only one half of a comparison or a list.
_COMPARES = word_set("than and or between as from") | {"compared to", "compared with"}
# A question that ends in one of these needs its place: "is there anything in the photo".
_NEEDS_PLACE = word_set("anywhere anything else there located placed is are appear appears included")
_OPENS_SETTING = word_set("using given assuming considering looking referring judging if when") | {
    "according to",
    "based on",
}
_OPENS_CLAUSE = SUBORDINATORS | {"that"}
_OTHER_PRONOUNS = word_set("it its he him his she her they them their this that these those all both each")
_REFERS_BACK = word_set("it its he him his she her they them their so")
_TAKES_IF = word_set(
    "as than like know tell say see show ask check determine indicate wonder mind matter clear sure known decide test "
    "confirm state specify mention reveal find visible obvious evident"
)
_AGREES = {"is": False, "was": False, "does": False, "has": False, "are": True, "were": True, "do": True, "have": True}


def topic_first(asked: Question) -> Iterator[Draft]:
    """ "is the door open" as "as for the door, is it open"."""
    topic = asked.subject
    if len(topic) < 2 or topic[0].lower not in word_set("the this that these those") | POSSESSIVES - {"its"}:
        return
    # "what is it" and "how is it" ask for less than "what is the price" and "how is the weather".
    if not asked.rest and ((len(asked.wh) < 2 and lower(asked.wh) != "where") or is_fact(topic)):
        return
    if (
        not is_noun_phrase(topic)
        or _OTHER_PRONOUNS & set(_THIS_PICTURE.sub("", lower(asked.wh + asked.rest)).split())
        or has_any(topic, word_set("any most same"))
    ):
        return
    stands_for = pronoun(topic)
    if stands_for and _AGREES.get(asked.verb.lower) in (None, stands_for == "they") and not is_superlative(head(topic)):
        yield question("topic-first", "as for", topic, ",", asked.wh, asked.verb, stands_for, asked.rest)


def setting_first(asked: Question) -> Iterator[Draft]:
    words = (*asked.wh, asked.verb, *asked.subject, *asked.rest)
    for length in (2, 3, 4):
        core, setting = words[:-length], words[-length:]
        if len(core) < 3 or not _SETTING.fullmatch(lower(setting)) or has_any(core, _COMPARES):
            continue
        # Without the setting, "is the red car in the photo" would be no question.
        if (asked.wh or len(asked.rest) > length) and _can_stand_alone(core):
            yield question("setting-first", setting, ",", core)


def _can_stand_alone(core: Phrase) -> bool:
    """Whether the setting belongs to the whole question, and not to its last words as in "the man shown in it"."""
    parsed, last = parse_question(core), core[-1]
    if not parsed or last.lower in _NEEDS_PLACE or last.can_be("preposition") or has_any(core[1:], _OPENS_CLAUSE):
        return False
    return not last.can_be("participle") or lower(parsed.rest) in (last.lower, f"be {last.lower}")


def condition_first(words: Phrase) -> Iterator[Draft]:
    """ "what would happen if the ice melted" as "if the ice melted, what would happen"."""
    at = next((at for at, word in enumerate(words) if word.lower == "if"), 0)
    core, condition = words[:at], words[at:]
    if len(core) > 2 and len(condition) > 3 and _can_change_places(condition, core) and parse_question(core):
        yield question("condition-first", condition, ",", core)


def _can_change_places(condition: Phrase, core: Phrase) -> bool:
    """A pronoun must not come before what it stands for, and an "if" after "know" or "as" is no condition."""
    others = (*core[1:], *condition[1:])
    is_tied = has_any(core, _TAKES_IF) or core[-1].lower in ("even", "only") or has_any(core, word_set("and or"))
    return not is_tied and not has_any(others, _REFERS_BACK | SUBORDINATORS | {",", "then"})


def split_setting(words: Phrase) -> tuple[Phrase, Phrase]:
    """ "in the chart, which is higher" as the words before the comma, if they set a scene, and the question."""
    comma = next((at for at, word in enumerate(words) if word.text == ","), 0)
    is_clause = comma > 1 and words[0].lower in _OPENS_SETTING and words[1].lower not in AUXILIARIES
    sets_scene = is_place(words[:comma]) or is_clause
    return (words[:comma], words[comma + 1 :]) if sets_scene else ((), words)


def with_setting(setting: Phrase, core: Phrase, drafts: Iterable[Draft]) -> Iterator[Draft]:
    """The setting after the question, and before each of the question's drafts that has put nothing first."""
    if _SETTING.fullmatch(lower(setting)) and not has_any(core, _COMPARES) and not core[-1].can_be("preposition"):
        yield question("setting-last", core, "" if setting[0].lower == "in" else ",", setting)
    if setting[0].lower == "if" and _can_change_places(setting, core):
        yield question("condition-last", core, setting)
    for draft in drafts:
        if not draft.rule.endswith("-first") and draft.rule != "lead-in-like-to-know":
            yield draft._replace(text=question(draft.rule, setting, ",", draft.text).text)

"""A phrase that sets the scene, such as "in this photo" or "in 2019", may open or close the question."""

import re
from collections.abc import Iterator

from askew.english.parsing.questions import Question, parse_question
from askew.english.parsing.words import BE, Phrase, has_any, lower, word_set
from askew.rewording.families.form.draft import PICTURES, Draft, question

_SOURCE = r"(?:the|this) (?:\w+ )?"
_SETTING = re.compile(
    rf"in {_SOURCE}(?:{'|'.join(sorted(PICTURES - {'frame', 'shot', 'plot'}))}|table)|(?:according to|based on) {_SOURCE}\w+"
    r"|in (?:19|20)\d\d"
)
# After one of these, the phrase may belong to only one half of a comparison or a list.
_COMPARES = word_set("than and or between as from") | {"compared to", "compared with"}
# These need the phrase: "what is shown in the photo".
_NEEDS_PLACE = word_set("anywhere else there located placed is are appear appears included")


def setting_first(asked: Question) -> Iterator[Draft]:
    words = (*asked.wh, asked.verb, *asked.subject, *asked.rest)
    for length in (2, 3, 4):
        core, setting = words[:-length], words[-length:]
        if len(core) < 3 or not _SETTING.fullmatch(lower(setting)) or has_any(core, _COMPARES):
            continue
        shorter = parse_question(core)
        if shorter and core[-1].lower not in _NEEDS_PLACE and not core[-1].can_be("preposition"):
            if (
                shorter.wh
                or shorter.verb.lower not in BE
                or shorter.subject == asked.subject
                or not asked.rest[:-length]
            ):
                if shorter.wh or len(asked.rest) > length:
                    yield question("setting-first", setting[:-1], f"{setting[-1].text},", core)


def setting_last(words: Phrase) -> Iterator[Draft]:
    for length in (2, 3, 4):
        setting, core = words[:length], words[length:]
        core = core[1:] if lower(core[:1]) == "," else core
        if _SETTING.fullmatch(lower(setting)) and parse_question(core) and not has_any(core, _COMPARES):
            if not core[-1].can_be("preposition"):
                *first, last = core
                yield question("setting-last", first, last.text + ("" if setting[0].lower == "in" else ","), setting)

"""What a phrase such as "on the desk" says about where a thing is."""

from askew.english.parsing.phrases import head, is_noun_phrase
from askew.english.parsing.things import is_visible, share_under
from askew.english.parsing.words import DETERMINERS, Phrase, lower, word_set
from askew.rewording.families.form.draft import PICTURES

OPEN_PLACES = PICTURES | word_set("background foreground distance sky room field street kitchen bathroom area view")
_OPEN_PREPOSITIONS = word_set("on near around beside above here") | {"next to"}
LOCATES = word_set("in on near under behind") | {"next to"}
_TIMES = frozenset({"time period", "time unit"})


def is_open_place(place: Phrase) -> bool:
    """Whether what is there would be in sight. What is "in the box" or "behind the door" may not be."""
    if not place:
        return True
    if place[0].lower == "in":
        return len(place) > 1 and is_noun_phrase(place[1:], only_of=True) and head(place[1:]).lower in OPEN_PLACES
    return place[0].lower in _OPEN_PREPOSITIONS and (lower(place) in ("here", "around") or is_somewhere(place))


def is_somewhere(place: Phrase) -> bool:
    """ "on the desk" is a place, but "on call" and "on Monday" are not."""
    where = place[1:]
    if not where or share_under(where, _TIMES) >= 0.5:
        return False
    return where[0].lower in DETERMINERS | {"it", "them", "him", "top", "front"} or is_visible(where)

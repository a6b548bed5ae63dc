"""Questions about what can be seen: "can you see the road", "is the road visible"."""

from collections.abc import Iterator

from askew.english.parsing.phrases import head, is_indefinite, is_noun_phrase, is_place, present_be, split_place
from askew.english.parsing.questions import Question
from askew.english.parsing.things import is_visible
from askew.english.parsing.words import has_any, lower, word_set
from askew.rewording.families.form.draft import Draft, question
from askew.rewording.families.form.places import is_open_place

_UNDERSTOOD = word_set("point problem reason way")  # to see one of these is to understand
_NOT_MOVED = word_set("me you him them us many much more less enough only else several few most all both")


def can_you_see(asked: Question) -> Iterator[Draft]:
    if asked.wh or f"{asked.verb.lower} {lower(asked.subject + asked.rest[:1])}" not in ("can you see", "do you see"):
        return
    thing, place = split_place(asked.rest[1:]) or ((), ())
    if not thing or len(place) == 1 or has_any(thing, _NOT_MOVED):
        return
    yield question("can-or-do-you-see", "do" if asked.verb.lower == "can" else "can", "you", asked.rest)
    # "can you see the man with the hat" would need the words to be kept together.
    if (place and place[0].lower not in ("in", "on")) or lower(thing) == "her" or head(thing).lower in _UNDERSTOOD:
        return
    be = present_be(thing)
    if thing[0].lower in ("a", "an", "any", "the", "his", "her", "their", "its") or is_indefinite(thing):
        yield question("see-to-passive", "can", thing, "be seen", place)
        if be:
            yield question("see-to-visible", be, thing, "visible", place)
    if be and is_indefinite(thing) and is_visible(thing) and is_open_place(place):
        yield question("see-to-there", be, "there", thing, place)


def is_it_visible(asked: Question) -> Iterator[Draft]:
    thing, place = asked.subject, asked.rest[1:]
    if asked.wh or asked.verb.lower not in ("is", "are") or asked.rest[0].lower not in ("visible", "seen"):
        return
    if is_noun_phrase(thing, only_of=True) and (not place or (is_place(place) and place[0].lower in ("in", "on"))):
        yield question("visible-to-see", "can you see", thing, place)

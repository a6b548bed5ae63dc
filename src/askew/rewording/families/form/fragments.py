"""Fragments, such as "any trees", as whole questions. One whose missing words depend on the dialog is left alone."""

from collections.abc import Iterator

from askew.english.parsing.phrases import head, plural, split_place
from askew.english.parsing.things import is_visible
from askew.english.parsing.words import QUESTION_WORDS, Phrase, has_any, lower, word_set
from askew.english.wordnet import senses
from askew.rewording.families.form.draft import Draft, question
from askew.rewording.families.form.places import is_open_place

_CONDITIONS = word_set("sunny cloudy raining snowing daytime nighttime day night indoors outdoors")
_NO_THING = word_set("idea ideas clue chance guess guesses thoughts luck more one ones else")


def completed(words: Phrase) -> Iterator[Draft]:
    first = words[0].lower
    choices = lower(words).split(" or ")
    if len(choices) <= 2 and all(choice in _CONDITIONS for choice in choices):
        yield question("fragment-is-it", "is it", words)
    is_how_to = lower(words[:2]) == "how to" and len(words) > 3 and words[2].can_be("verb")
    if is_how_to and not has_any(words[2:], QUESTION_WORDS | {"you", "your"}):
        yield question("fragment-how", "how do I", words[2:])
    is_count = lower(words[:2]) == "how many"
    thing, place = split_place(words[2:] if is_count else words) or ((), ())
    if not thing or has_any(thing, _NO_THING) or not head(thing).can_be("noun") or plural(thing) is None:
        return
    if any(word.can_be("finite", "participle", "ing") for word in thing[2:]) or (
        is_count and thing[-1].can_be("finite")
    ):
        return
    if len(thing) > 2 and thing[1].can_be("ing") and not is_count and not senses(lower(thing[1:3])):
        return  # "any wearing saddles"
    if is_count and plural(thing) and len(place) != 1:
        yield question("fragment-there", words[:2], thing, "are there", place)
    elif first in ("any", "lots") and len(thing) > 1 and (first == "lots" or thing[1].lower != "of"):
        yield question("fragment-there", "are there" if plural(thing) else "is there", words)
        if is_visible(thing) and is_open_place(place):
            yield question("fragment-see", "can you see", words)

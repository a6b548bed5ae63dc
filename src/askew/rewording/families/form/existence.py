"""Whether something is there: "is there a tub", "can you see a tub", "is a tub visible"."""

from collections.abc import Iterator

from askew.english.parsing.phrases import head, is_indefinite, is_noun_phrase, is_place, plural, present_be, split_place
from askew.english.parsing.questions import Question
from askew.english.parsing.things import is_person, is_visible
from askew.english.parsing.words import INDEFINITE, Phrase, Word, has_any, lower, word_set
from askew.rewording.families.form.draft import PICTURES, Draft, question
from askew.rewording.families.form.places import LOCATES, OPEN_PLACES, is_open_place, is_somewhere

# "is there a way out" and "is there a difference" do not ask whether something is present somewhere.
_NOT_PRESENT = word_set(
    "way chance reason need time room point difference relationship possibility likelihood risk limit use lot more "
    "problem place charge fee cost discount deadline plan winner one increase decrease drop rise change decline sale "
    "offer warranty guarantee option"
)
_TERM_ENDINGS = ("tion", "sion", "osis", "itis", "oma", "megaly", "pathy", "thorax", "ia", "ity", "ment", "sis", "um")
_AMOUNTS = word_set("many much more less enough only other else several few multiple numerous various most all both")


def _is_stuff(thing: Phrase) -> bool:
    """A noun without an article, such as "sugar"."""
    return thing[0].can_be("noun", "adjective") and not thing[0].can_be("name") and head(thing).can_be("noun")


def _is_term(noun: Word) -> bool:
    return noun.lower.endswith(_TERM_ENDINGS)


def _what_is_there(asked: Question) -> tuple[Phrase, Phrase] | None:
    """The thing and its place in "is there a cat on the bed"."""
    if asked.wh or lower(asked.subject) != "there" or asked.verb.lower not in ("is", "are"):
        return None
    found = split_place(asked.rest)
    if found and asked.verb.lower == "are" and plural(found[0]) is False:
        return None  # the verb knows better: "are there any kiwi"
    return found if found and (is_indefinite(found[0]) or _is_stuff(found[0])) else None


def there_as_seeing(asked: Question) -> Iterator[Draft]:
    thing, place = _what_is_there(asked) or ((), ())
    if thing and is_visible(thing) and is_open_place(place):
        yield question("there-to-see", "can you see", thing, place)
        if be := present_be(thing):
            yield question("there-to-visible", be, thing, "visible", place)


def there_reworded(asked: Question) -> Iterator[Draft]:
    thing, place = _what_is_there(asked) or ((), ())
    if not thing or has_any(thing, _AMOUNTS | word_set("and or")):
        return
    # The dictionary lacks many terms of a field, and then the writer's verb tells their number.
    if not (be := present_be(thing) or (asked.verb.lower if _is_term(head(thing)) else None)):
        return
    is_located = is_somewhere(place) and place[0].lower in LOCATES
    if is_located and is_visible(thing) and (lower(thing) == "anyone" or (thing[0].lower, be) == ("any", "are")):
        yield question("there-dropped", be, thing, place)
    can_be_present = head(thing).lower not in _NOT_PRESENT | INDEFINITE and not head(thing).can_be("name")
    is_inside = is_somewhere(place) and place[0].lower in ("within", "underneath", "beneath", "below", "inside")
    if (is_located or is_inside or not place) and can_be_present and not is_visible(thing):
        yield question("there-to-present", be, thing, "present", place)
    if len(place) > 2 and place[0].lower in ("in", "on") and _can_have(place[1:], thing):
        do, it = ("do", "them") if plural(place[1:]) else ("does", "it")
        yield question("there-to-have", do, place[1:], "have", thing, place[0], it)
    if asked.verb.lower == be == "are" and not has_any(thing, word_set("a an lots plenty")):
        if thing[0].lower != "any":
            yield question("any-added", "are there any", asked.rest)
        elif thing[1].can_be("noun", "adjective"):
            yield question("any-dropped", "are there", asked.rest[1:])


def _can_have(owner: Phrase, thing: Phrase) -> bool:
    """A table can "have a cup on it", but the left and the background cannot."""
    is_definite = owner[0].lower in ("the", "this", "that") and is_noun_phrase(owner, only_of=True)
    is_thing = is_visible(owner) and not is_person(owner) and head(owner).lower not in OPEN_PLACES - PICTURES
    return is_definite and is_thing and plural(owner) is not None and head(thing).lower not in _NOT_PRESENT


def being_somewhere(asked: Question) -> Iterator[Draft]:
    """ "is a cat on the bed" as "is there a cat on the bed"."""
    thing, rest = asked.subject, asked.rest
    if asked.wh or asked.verb.lower not in ("is", "are") or not is_noun_phrase(thing, only_of=True):
        return
    if thing[0].lower not in ("a", "an", "any", "anyone", "anything", "someone") or has_any(thing, word_set("of")):
        return
    place = rest[1:] if rest[0].lower in ("visible", "present") else rest
    if not place or (is_place(place) and is_somewhere(place) and place[0].lower in LOCATES):
        yield question("there-added", asked.verb, "there", thing, rest)


def being_present(asked: Question) -> Iterator[Draft]:
    """ "is fluid present" as "is there fluid", and "is there fluid present" as "is fluid present"."""
    words = asked.rest if lower(asked.subject) == "there" else asked.subject + asked.rest
    at = next((at for at, word in enumerate(words) if word.lower == "present"), 0)
    thing, place = words[:at], words[at + 1 :]
    if asked.wh or asked.verb.lower not in ("is", "are") or not thing or not is_noun_phrase(thing, only_of=True):
        return
    if (place and not is_place(place)) or has_any(thing, _AMOUNTS) or not (is_indefinite(thing) or _is_stuff(thing)):
        return
    if lower(asked.subject) == "there":
        yield question("there-dropped", asked.verb, words)
    else:
        yield question("present-to-there", asked.verb, "there", thing, place)


def containing(asked: Question) -> Iterator[Draft]:
    """ "does the photo show a dog", and "does the desk have a lamp on it"."""
    whole, rest = asked.subject, asked.rest
    if asked.wh or asked.verb.lower not in ("does", "do") or not is_noun_phrase(whole, only_of=True):
        return
    verb, thing = rest[0].lower, rest[1:]
    if not thing or whole[0].lower not in ("the", "this", "that", "these", "those"):
        return
    has_place = len(thing) > 2 and lower(thing[-2:]) in ("on it", "in it", "on them", "in them")
    thing, preposition = (thing[:-2], thing[-2].lower) if has_place else (thing, "in")
    be = present_be(thing) if is_noun_phrase(thing, only_of=True) else None
    is_picture = head(whole).lower in PICTURES
    if be and verb == "show" and is_picture and not has_place:
        yield question("show-to-passive", be, thing, "shown in", whole)
    is_held = verb in ("have", "contain") if has_place else verb == "contain"
    if be and is_held and (is_indefinite(thing) or _is_stuff(thing)):
        yield question("have-to-there", be, "there", thing, preposition, whole)

"""Questions that start with "how many"."""

from collections.abc import Iterator

from askew.english.parsing.phrases import is_indefinite, is_noun_phrase, is_place, plural, split_place
from askew.english.parsing.questions import Question
from askew.english.parsing.things import is_visible
from askew.english.parsing.words import BE, HAVE, has_any, lower, word_set
from askew.rewording.families.form.draft import Draft, question
from askew.rewording.families.form.places import LOCATES, is_open_place, is_somewhere

# "how many more" and "how many times larger" ask for a difference or a ratio, not a count.
_NO_COUNT = word_set("more fewer less times percent total")
_SHARES = word_set("percentage percent % proportion fraction share")


def share_of(asked: Question) -> Iterator[Draft]:
    """ "what percentage of adults smoke" as "what is the percentage of adults that smoke"."""
    wh, verb = asked.wh, asked.verb
    if len(wh) < 4 or wh[0].lower != "what" or wh[1].lower not in _SHARES or wh[2].lower != "of" or asked.subject:
        return
    if is_noun_phrase(wh[3:], only_of=True) and not has_any(asked.rest, word_set("it there")):
        is_past = verb.lower in ("was", "were", "did", "had") or verb.lower.endswith("ed")
        yield question("share-of", "what", "was" if is_past else "is", "the", wh[1:], "that", verb, asked.rest)


def number_asked(asked: Question) -> Iterator[Draft]:
    """ "what is the number of roads" as "how many roads are there"."""
    if f"{lower(asked.wh)} {asked.verb.lower} {lower(asked.subject[:3])}" != "what is the number of" or asked.rest:
        return
    things, place = split_place(asked.subject[3:]) or ((), ())
    is_located = not place or (place[0].lower in LOCATES and is_somewhere(place))
    if things and is_indefinite(things) and plural(things) and is_located:
        yield question("number-to-how-many", "how many", things, "are there", place)


def how_many(asked: Question) -> Iterator[Draft]:
    things, rest = asked.wh[2:], asked.rest
    if lower(asked.wh[:2]) != "how many" or not things or not is_noun_phrase(things) or has_any(things, _NO_COUNT):
        return
    if plural(things) is False:
        return
    says_there = lower(asked.subject) == "there"
    is_located = is_place(rest) and is_somewhere(rest) and rest[0].lower in LOCATES
    if asked.verb.lower == "are" and ((says_there and (is_located or not rest)) or (not asked.subject and is_located)):
        yield question("number-of", "what is the number of", things, rest)
        if rest:
            yield question(
                "there-dropped" if says_there else "there-added", asked.wh, "are" if says_there else "are there", rest
            )
        if is_visible(things) and is_open_place(rest):
            yield question("there-to-see", asked.wh, "can you see", rest)
    elif not says_there and (statement := asked.statement()) and rest and not has_any(rest, word_set("it there")):
        if asked.subject and (asked.verb.lower in BE or (rest[0].lower not in HAVE | {"see", "show", "contain"})):
            return
        be = "was" if asked.verb.lower in ("were", "did", "had") else "is"
        yield question("number-of", "what", be, "the number of", things, "that", statement)

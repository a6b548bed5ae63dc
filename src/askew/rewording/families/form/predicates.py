"""Yes-or-no questions about what something has or is."""

from collections.abc import Iterator

from askew.english.forms import article, degree
from askew.english.parsing.phrases import head, is_noun_phrase, split_place
from askew.english.parsing.questions import Question
from askew.english.parsing.things import share_under
from askew.english.parsing.words import BE, Phrase, has_any, is_plural, lower, word_set
from askew.rewording.families.form.draft import Draft, question

# Each means the same before a noun as after "is", which "hot" in "hot dog" and "old" in "old friend" do not.
_PLAIN_ADJECTIVES = word_set(
    "big large small tall short wide narrow new old young modern clean dirty empty crowded busy wooden red blue "
    "green yellow black white brown gray grey pink purple round healthy expensive heavy fancy messy colorful"
)
_COUNTABLE = word_set("vehicle animal structure container device furniture") | {"piece of furniture"}
_MASS = word_set("furniture luggage equipment housing glass livestock fencing")


def having(asked: Question) -> Iterator[Draft]:
    """ "does he have a hat" as "has he got a hat"."""
    if asked.verb.lower not in ("do", "does") or not asked.subject or asked.rest[0].lower != "have":
        return
    owned = asked.rest[1:]
    if (
        asked.wh
        and (not owned or owned[0].lower in ("in", "on"))
        and not has_any(asked.wh + owned, word_set("for common"))
    ):
        is_sure = asked.wh[0].lower in ("what", "which") or lower(asked.wh[:2]) == "how many"
    else:
        is_sure = not asked.wh and bool(owned) and owned[0].lower != "to" and bool(split_place(_without_on(owned)))
    if is_sure and not has_any(owned, word_set("fun time lunch dinner breakfast surgery")):
        yield question(
            "have-got", asked.wh, "has" if asked.verb.lower == "does" else "have", asked.subject, "got", owned
        )


def _without_on(owned: Phrase) -> Phrase:
    return owned[:-1] if owned[-1].lower == "on" else owned


def describing(asked: Question) -> Iterator[Draft]:
    """ "is this room big" as "is this a big room", and "does it seem wet" as "does it seem to be wet"."""
    subject, rest = asked.subject, asked.rest
    if asked.wh:
        return
    if rest[0].lower in ("seem", "appear") and len(rest) > 1:
        if len(rest) == 2 and rest[1].can_be("adjective"):
            yield question("to-be-added", asked.verb, subject, rest[0], "to be", rest[1])
        elif (
            len(rest) == 4
            and lower(rest[1:3]) == "to be"
            and rest[3].can_be("adjective")
            and not rest[3].can_be("ing", "noun")
        ):
            yield question("to-be-dropped", asked.verb, subject, rest[0], rest[3])
    if asked.verb.lower != "is" or len(subject) != 2 or lower(rest) not in _PLAIN_ADJECTIVES:
        return
    noun, pronoun = subject[1], {"the": "it", "this": "this", "that": "that"}.get(subject[0].lower)
    if pronoun and is_plural(noun) is False and noun.lower not in _MASS and share_under(subject, _COUNTABLE) >= 0.7:
        yield question("adjective-before-noun", "is", pronoun, article(rest[0].lower), rest, noun)


def alternatives(asked: Question) -> Iterator[Draft]:
    """ "is it day or night" as "is it night or day"."""
    rest = asked.rest
    ors = [at for at, word in enumerate(rest) if word.lower == "or"]
    if asked.wh or asked.verb.lower not in BE or lower(asked.subject) == "there" or len(ors) != 1:
        return
    at = ors[0]
    left, right = rest[:at], rest[at + 1 :]
    if not left or not right or has_any(right, word_set("not no what something other another else so more less both")):
        return
    are_words = len(left) == len(right) == 1 and left[0].lower not in ("a", "an")
    # "a red or a blue car" and "a man or woman" share a word between their halves.
    have_articles = all(side[0].lower in ("a", "an") and is_noun_phrase(side, only_of=True) for side in (left, right))
    if are_words or (have_articles and len(left) == len(right)):
        yield question("alternatives-swapped", asked.verb, asked.subject, right, "or", left)


def comparison(asked: Question) -> Iterator[Draft]:
    """ "is the left bar taller than the right bar" as "compared with the right bar, is the left bar taller"."""
    rest = asked.rest
    if asked.wh or asked.verb.lower not in BE or len(rest) < 4 or rest[1].lower != "than":
        return
    other = rest[2:]
    is_definite = other[0].lower == "the" and is_noun_phrase(other, only_of=True) and head(other).lower != "other"
    if is_definite and degree(rest[0].lower) == "JJR" and asked.subject[0].lower in ("the", "this", "that"):
        yield question("comparison-first", "compared with", other, ",", asked.verb, asked.subject, rest[0])

"""Another place or another word for "what", "which" and "who"."""

from collections.abc import Iterator

from askew.english.parsing.clauses import without_adverbs
from askew.english.parsing.phrases import head, is_noun_phrase, is_place, split_place
from askew.english.parsing.questions import Question
from askew.english.parsing.things import is_fact
from askew.english.parsing.words import AUXILIARIES, BE, DO, SUBORDINATORS, Phrase, has_any, lower, word_set
from askew.rewording.families.form.draft import Draft, question

# Nouns with a known range of answers, for which "what" and "which" ask the same.
_CHOICES = word_set(
    "kind type sort color colour brand flavor flavour breed species sport game animal room country city state year "
    "month day season team company language direction organ category region position model airline fruit vegetable"
)
_SIZES = word_set("largest biggest smallest tallest longest shortest oldest")
_MEASURED = word_set("bar segment slice figure change increase decrease drop measurement dimension side thing way")
_PLAIN_PREPOSITIONS = word_set("in on to from at")
# After other verbs the preposition may belong to an idiom that cannot be pulled apart, as in "getting in".
_LOOSE_VERBS = word_set(
    "standing sitting lying walking playing riding flying sleeping resting parked located written printed taken "
    "made sold built issued born participating involved belong originate live occur peak"
)


def which_or_what(asked: Question) -> Iterator[Draft]:
    preposition = asked.wh[:1] if asked.wh and asked.wh[0].can_be("preposition") else ()
    wh = asked.wh[len(preposition) :]
    if len(wh) > 1 and wh[0].lower in ("what", "which") and wh[1].lower in _CHOICES and head(wh[1:]) is wh[1]:
        other = "which" if wh[0].lower == "what" else "what"
        yield question("which-or-what", preposition, other, wh[1:], asked.verb, asked.subject, asked.rest)


def cleft(asked: Question) -> Iterator[Draft]:
    """ "what is he holding" as "what is it that he is holding"."""
    statement, rest = asked.statement(), asked.rest
    if lower(asked.wh) not in ("what", "who", "why") or not statement or not rest or lower(asked.subject) == "there":
        return
    if not asked.subject and asked.verb.lower in ("are", "were"):
        return  # "it" is one thing
    if asked.verb.lower in BE and lower(asked.wh) != "why":
        is_action = without_adverbs(rest)[0].can_be("ing", "participle")
        if not is_action and (asked.subject or not is_place(rest)):
            return
    if not has_any(rest, word_set("like")) and (asked.verb.lower in BE | DO or asked.verb.can_be("finite")):
        yield question("cleft", asked.wh, "is it that", statement)


def in_place(asked: Question) -> Iterator[Draft]:
    """ "what sport is he playing" as "he is playing what sport", the way that quizzes ask."""
    wh, subject, rest = asked.wh, asked.subject, asked.rest
    statement = asked.statement()
    if (
        len(wh) < 2
        or wh[0].lower not in ("what", "which")
        or not subject
        or not statement
        or not is_noun_phrase(wh[1:])
    ):
        return
    if lower(subject) in ("there", "it", "you", "i") or len(subject) > 4:
        return
    ends_in_gap = len(rest) <= 1 or (len(rest) == 2 and rest[1].can_be("preposition"))
    if (
        ends_in_gap
        and not has_any(wh, word_set("time year day month season way"))
        and not has_any(rest, word_set("on"))
    ):
        yield question("wh-in-place", statement, wh)


def fronted(words: Phrase) -> Iterator[Draft]:
    """ "the cyst is next to what organ" as "what organ is the cyst next to"."""
    verbs = [at for at, word in enumerate(words) if word.lower in AUXILIARIES | SUBORDINATORS | {"and", "or", "that"}]
    if len(verbs) != 2 or words[0].lower not in ("the", "this", "these"):
        return
    subject, verb, rest, wh = words[: verbs[0]], words[verbs[0]], words[verbs[0] + 1 : verbs[1]], words[verbs[1] :]
    is_plain = is_noun_phrase(subject) and wh[0].lower in ("what", "which") and is_noun_phrase(wh[1:], only_of=True)
    if is_plain and verb.lower in BE and 0 < len(rest) <= 3 and rest[-1].can_be("preposition"):
        yield question("wh-first", wh, verb, subject, rest)


def prepositions(asked: Question) -> Iterator[Draft]:
    """ "which room is he sitting in" as "in which room is he sitting", and the way back."""
    wh, rest = asked.wh, asked.rest
    if len(wh) < 2 or not asked.subject or not rest or rest[0].lower not in _LOOSE_VERBS:
        return
    if wh[0].lower in ("what", "which") and len(rest) == 2 and rest[1].lower in _PLAIN_PREPOSITIONS:
        yield question("preposition-first", rest[1], wh, asked.verb, asked.subject, rest[0])
    if wh[0].lower in _PLAIN_PREPOSITIONS and wh[1].lower in ("what", "which") and len(rest) == 1:
        yield question("preposition-last", wh[1:], asked.verb, asked.subject, rest, wh[0])


def among(asked: Question) -> Iterator[Draft]:
    """ "which of these is a mammal" as "of these, which is a mammal"."""
    group = asked.wh[1:]
    if lower(asked.wh[:2]) == "which of" and len(group) > 1:
        yield question("group-first", group, ",", "which", asked.verb, asked.subject, asked.rest)


def ranking(asked: Question) -> Iterator[Draft]:
    """ "what is the most popular game" as "which game is the most popular"."""
    subject = asked.subject or asked.rest
    if lower(asked.wh) not in ("what", "which") or asked.verb.lower not in BE or (asked.subject and asked.rest):
        return
    thing, place = split_place(subject) or ((), ())
    length = 3 if lower(thing[1:2]) in ("most", "least") else 2
    rank, noun = thing[:length], thing[length:]
    if not 1 <= len(noun) <= 2 or rank[0].lower != "the" or (place and place[0].lower != "in"):
        return
    is_ranked = rank[-1].can_be("adjective") if length == 3 else rank[1].lower in _SIZES
    # "which value is the highest" may be answered with the value's label.
    if is_ranked and is_noun_phrase(noun) and not is_fact(noun) and noun[-1].lower not in _MEASURED:
        yield question("superlative-after-noun", "which", noun, place, asked.verb, rank)

"""A question as a request, and a request as a question."""

import re
from collections.abc import Iterator
from itertools import pairwise

from askew.english.parsing.phrases import head, is_noun_phrase
from askew.english.parsing.questions import Question
from askew.english.parsing.things import is_abstract, is_fact, is_person, is_visible
from askew.english.parsing.words import (
    AUXILIARIES,
    BE,
    MODALS,
    SUBORDINATORS,
    Phrase,
    has_any,
    is_plural,
    lower,
    word_set,
)
from askew.rewording.families.form.draft import Draft, question, request

# "can you describe it" is a request. "can you read it" may ask whether it is legible, unless it comes with a please.
_ONLY_REQUESTS = word_set(
    "describe explain summarize summarise transcribe translate list calculate analyze analyse write rewrite create "
    "generate suggest recommend provide"
)
_REQUESTS = _ONLY_REQUESTS | word_set(
    "identify read tell give name count solve find compare extract state compute determine estimate select choose "
    "locate specify classify evaluate simplify"
)
_WORKS_OUT = word_set("find calculate compute determine state give")
_AFTER_REQUEST = word_set("a an the this that these those it me what which where whether how why each all every my out")
_OF_THE_LISTENER = _REQUESTS | word_set("know think say suppose guess believe mind help remember recognize show")
# "the mass of the block" is a number, but "the mass in the lung" is a thing.
_ALSO_THINGS = word_set("mass area range scale unit gap density")
_FACTS_OF = word_set("plane label stage grade state order output product nature appearance consistency origin source")
_FEATURES = word_set("structure structures organ organs lesion abnormality finding opacity opacities organelle")
_BEFORE_ITS_THING = word_set("color colour size shape brand flavor flavour type kind make model breed pattern number")
_SUMS = word_set("amount total cost price fee budget balance value difference sum")
_SHARES = word_set("percent percentage % proportion fraction share amount number")
_RUN_ON = re.compile(r"[a-z][.?!][A-Z]")  # two sentences without a space between them
_TIMES = word_set("year day month time season way direction date age speed")


def is_request(words: Phrase) -> bool:
    verb, following = (*lower(words).removeprefix("please ").split(), "")[:2]
    return verb in _REQUESTS and following in _AFTER_REQUEST


def asks_the_listener(asked: Question) -> bool:
    """ "do you know the time" and "can you help" ask for more than a yes, and no rule for questions fits them."""
    if lower(asked.subject) not in ("you", "anyone", "anybody", "someone", "somebody") or not asked.rest:
        return False
    if asked.wh:
        return has_any(asked.rest, word_set("think say suppose guess believe"))
    if asked.rest[0].lower == "see":
        return has_any(asked.rest, SUBORDINATORS)
    is_favour = asked.verb.lower in ("can", "could", "will") or has_any(asked.rest[:1], word_set("able sure please"))
    return is_favour or asked.rest[0].lower in _OF_THE_LISTENER


def for_a_thing(asked: Question) -> Iterator[Draft]:
    """ "what is the price" as "tell me the price", and "what is this plant" as "identify this plant"."""
    wh, thing, verb = lower(asked.wh), asked.subject, asked.verb.lower
    if verb not in BE or not thing or asked.rest:
        return
    start = thing[0].lower
    # A request has no tense, so a question about the past has to name its date.
    if verb in ("was", "were") and not any(word.lower[-1].isdigit() for word in thing):
        return
    if head(thing).lower in _ALSO_THINGS and not has_any(thing, word_set("of")):
        return
    belongs = start == "the" and has_any(thing, word_set("of for between"))
    can_be_told = is_fact(thing) or (belongs and (head(thing).lower in _FACTS_OF or is_abstract(thing)))
    if wh == "what" and can_be_told and start not in ("this", "that", "these", "those", "a", "an"):
        yield request("tell-request", "tell me", thing)
    elif (
        wh == "what" and start in ("the", "this", "that", "these", "those") and not has_any(thing, word_set("of total"))
    ):
        can_be_seen = head(thing).lower in _FEATURES or (is_visible(thing) and not is_person(thing))
        if len(thing) == 1 or (is_noun_phrase(thing) and can_be_seen):
            yield request("identify-request", "identify", thing)
    elif wh == "how much" and start == "the" and head(thing).lower in _SUMS:
        yield question("how-much-to-what", "what", asked.verb, thing)
    elif wh == "who" and start == "the" and (lower(thing[2:3]) == "of" or is_noun_phrase(thing, only_of=True)):
        yield request("identify-request", "identify", thing)


def for_a_long_fact(words: Phrase) -> Iterator[Draft]:
    """ "what is the mean of 2, 4 and 9" needs no more parsing than its start, if no other clause follows."""
    fact = words[2:]
    links = [at for at, word in enumerate(fact) if word.lower in ("of", "for", "between", "per")]
    if lower(words[:3]) != "what is the" or not links or has_any(fact, AUXILIARIES | SUBORDINATORS):
        return
    name, last = fact[: links[0]], fact[-1]
    is_open = last.can_be("preposition", "ing", "participle", "adverb") or last.lower == "like"
    if is_noun_phrase(name) and is_fact(name) and head(name).lower not in _ALSO_THINGS and not is_open:
        yield request("tell-request", "tell me", fact)


def for_a_choice(asked: Question) -> Iterator[Draft]:
    """ "which bar is the tallest" as "identify the bar that is the tallest"."""
    thing, subject, rest = asked.wh[1:], asked.subject, asked.rest
    if not thing or asked.wh[0].lower not in ("what", "which") or not rest or not is_noun_phrase(thing):
        return
    if any(word.can_be("owner") for word in thing):
        return  # "which shop's sign" asks for the shop
    statement = asked.statement()
    if not statement or lower(subject) == "there" or has_any(rest, word_set("or")):
        return
    # "what year did it open" has no gap for "that" to fill, and "color hair" is no phrase without its "what".
    has_gap = not subject or ((len(rest) == 1 or rest[-1].can_be("preposition")) and head(thing).lower not in _TIMES)
    is_measure = len(thing) > 1 and thing[0].lower in _BEFORE_ITS_THING and thing[1].lower != "of"
    is_share = thing[0].lower in _SHARES or head(thing).lower in _SHARES - {"number"}
    if has_gap and not is_measure and not is_share and not (subject and asked.verb.lower in MODALS):
        yield request("identify-that-request", "identify the", thing, "that", statement)


def asked_for(words: Phrase) -> Iterator[Draft]:
    """ "find the area of the square" as "what is the area of the square"."""
    verb, fact = words[0].lower, words[2 if lower(words[:2]) == "find out" else 1 :]
    if verb not in _WORKS_OUT or lower(fact[:1]) != "the" or not is_noun_phrase(fact) or not is_fact(fact):
        return
    # After "and" may come a second request, as in "and round it".
    goes_on = any(a.lower == "and" and (b.can_be("verb") or b.lower == "then") for a, b in pairwise(fact))
    if not goes_on and has_any(fact, word_set("of between")) and (is_many := is_plural(head(fact))) is not None:
        yield question("request-to-what", "what are" if is_many else "what is", fact)


def reworded_request(words: Phrase, says_please: bool) -> Iterator[Draft]:
    if has_any(words[3:], MODALS - {"can"} | {",", "you"}) or len(words) < 2:
        return
    if any(_RUN_ON.search(word.text) for word in words):
        return
    if is_request(words):
        yield question("request-to-question", "could you", words)
    opening, rest = lower(words[:2]), words[3:] if lower(words[2:3]) == "please" else words[2:]
    if opening in ("can you", "could you", "would you", "will you") and len(rest) > 1:
        is_meant = says_please or rest[0].lower in _ONLY_REQUESTS or lower(rest[:2]) in ("tell me", "give me")
        if is_request(rest) and is_meant and (rest[0].lower != "tell" or rest[1].lower == "me"):
            yield request("question-to-request", words[2:])
        elif opening == "can you" and rest[0].lower in ("read", "tell", "identify", "make") and not says_please:
            yield question("can-or-able", "are you able to", rest)
    if lower(words[:4]) == "are you able to" and len(words) > 5:
        yield question("can-or-able", "can you", words[4:])

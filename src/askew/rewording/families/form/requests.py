"""A question as a request, and a request as a question."""

from collections.abc import Iterator

from askew.english.parsing.phrases import head, is_noun_phrase, is_place
from askew.english.parsing.questions import Question
from askew.english.parsing.things import is_visible
from askew.english.parsing.words import BE, DO, HAVE, MODALS, SUBORDINATORS, Phrase, has_any, lower, word_set
from askew.rewording.families.form.draft import Draft, question, request
from askew.rewording.families.form.sentence import Sentence

# "can you describe it" is a request. "can you read it" may ask whether it is legible, unless it comes with a please.
_ONLY_REQUESTS = word_set("describe identify explain summarize summarise transcribe translate list calculate")
_REQUESTS = _ONLY_REQUESTS | word_set("read tell give name count solve find compare write extract state provide")
# Nouns for a fact that can be told: "tell me the price", but not "tell me the box".
_FACTS = word_set(
    "name names title color colors colour colours size shape brand flavor flavour number date time price cost total "
    "value values amount percentage percent ratio rate average mean median sum difference age height weight length "
    "width depth area volume temperature address location position purpose function meaning score balance dosage dose "
    "instructions directions ingredients diagnosis population count distance speed year share revenue profit range "
    "maximum minimum slope angle radius diameter perimeter mass code model make breed gender status subject topic "
    "author deadline quantity unit units result reason cause answer trend rating version frequency proportion pattern"
)


def is_request(words: Phrase) -> bool:
    return words[0].lower in _REQUESTS and lower(words[1:2]) not in ("of", "is", "on", "or")


def asks_the_listener(asked: Question) -> bool:
    """ "do you know the time" and "can you help" ask for more than a yes, and no rule for questions fits them."""
    if asked.wh:
        return lower(asked.subject) == "you" and has_any(asked.rest, word_set("think say suppose guess believe"))
    if lower(asked.subject) not in ("you", "anyone", "anybody", "someone", "somebody") or asked.verb.lower in BE:
        return lower(asked.subject) == "you"
    return asked.rest[0].lower != "see" or has_any(asked.rest, SUBORDINATORS)


def as_request(asked: Question) -> Iterator[Draft]:
    wh, subject, rest = asked.wh, asked.subject, asked.rest
    if lower(wh) == "what" and asked.verb.lower in ("is", "are", "was", "were") and subject and not rest:
        is_definite = subject[0].lower in ("the", "this", "that", "these", "those")
        is_past = asked.verb.lower in ("was", "were") and not any(word.can_be("number") for word in subject)
        if head(subject).lower in _FACTS and subject[0].lower not in ("this", "that", "a", "an") and not is_past:
            yield request("tell-request", "tell me", subject)
        elif is_definite and asked.verb.lower in ("is", "are") and (len(subject) == 1 or is_visible(subject)):
            if head(subject).lower not in ("man", "woman", "person", "people", "boy", "girl", "lady", "guy"):
                yield request("identify-request", "identify", subject)
    thing = wh[1:]
    if not thing or wh[0].lower not in ("what", "which") or not rest or not is_noun_phrase(thing):
        return
    statement = asked.statement()
    if not statement or lower(subject) == "there" or has_any(rest, word_set("or")) or thing[0].lower in ("one", "else"):
        return
    # "what year did it open" has no gap for "that" to fill, and "what color hair" is no noun phrase without "what".
    has_gap = not subject or rest[-1].can_be("preposition") or (len(rest) == 1 and asked.verb.lower in BE | DO | HAVE)
    is_adverbial = bool(subject) and head(thing).lower in word_set("year day month time season way direction")
    is_measure = len(thing) > 1 and thing[0].lower in _FACTS and thing[1].lower != "of"
    is_share = thing[0].lower in ("percent", "percentage", "part") or (not subject and is_place(rest) and len(rest) < 2)
    if has_gap and not (is_adverbial or is_measure or is_share) and asked.verb.lower not in MODALS:
        yield request("name-request", "name the", thing, "that", statement)


def reworded_request(sentence: Sentence) -> Iterator[Draft]:
    words = sentence.words
    if has_any(words[3:], MODALS - {"can"} | {","}) or len(words) < 2:
        return
    if is_request(words) and words[1].lower in word_set("the this that these those me what each all my"):
        opens_with_please = sentence.before.lower().rstrip(", ").endswith("please")
        if not opens_with_please:
            yield question("request-to-question", "could you", words)
    if lower(words[:2]) in ("can you", "could you", "would you", "will you") and len(words) > 3:
        rest = words[3:] if words[2].lower == "please" else words[2:]
        is_polite = sentence.says_please or len(rest) < len(words) - 2
        is_meant = rest[0].lower in _ONLY_REQUESTS or lower(rest[:2]) in ("tell me", "give me") or is_polite
        if (
            rest[0].lower in _REQUESTS
            and is_meant
            and not has_any(rest[2:], word_set("you"))
            and rest[-1].lower != "me"
        ):
            yield request("question-to-request", words[2:])

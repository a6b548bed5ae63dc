"""The active voice as the passive, for verbs that take it without a change of sense."""

from collections.abc import Iterator

from askew.english.forms import base_forms, inflect
from askew.english.parsing.phrases import is_noun_phrase, plural
from askew.english.parsing.questions import Question
from askew.english.parsing.words import DO, POSSESSIVES, Phrase, Word, has_any, lower, word_set
from askew.rewording.families.form.draft import Draft, question

# "is he carrying a bag" has a passive, but "does the shop carry bags" has none that anyone uses.
_ONGOING = word_set("hold wear carry eat ride drive pull push use throw")
_SIMPLE = word_set(
    "represent indicate depict support mention produce write sign issue publish manufacture paint design cause cover "
    "block sell send build"
)
_DEFINITE = word_set("the this that these those")
# With two quantities, the order says which depends on which: "is each man holding a bat".
_QUANTITIES = word_set("all both each every many most only")


def passive(asked: Question) -> Iterator[Draft]:
    wh, verb, subject, rest = asked.wh, asked.verb.lower, asked.subject, asked.rest
    if not subject and lower(wh) == "who" and _is_agent(rest) and asked.verb.can_be("finite"):
        be = _be(rest, is_past=not verb.endswith("s"))
        if be and (participle := _participle(asked.verb)):
            yield question("passive", wh, be, rest, participle, "by")
    is_ongoing = verb in ("is", "are") and bool(rest) and rest[0].can_be("ing")
    if not (is_ongoing or verb in DO) or not _is_agent(subject) or not (participle := _participle(rest[0])):
        return
    action, thing = ("being" if is_ongoing else "", participle, "by", subject), rest[1:]
    if lower(wh) == "what" and not thing:
        yield question("passive", wh, "was" if verb == "did" else "is", *action)
    elif not wh and thing and thing[0].lower in _DEFINITE | {"a", "an", "any"} and is_noun_phrase(thing, only_of=True):
        be = _be(thing, is_past=verb == "did")
        if be and not has_any(thing, POSSESSIVES | _QUANTITIES) and (plural(subject) is False or be == "are"):
            yield question("passive", be, thing, *action)


def _is_agent(phrase: Phrase) -> bool:
    return len(phrase) > 1 and phrase[0].lower in _DEFINITE and is_noun_phrase(phrase, only_of=True)


def _participle(verb: Word) -> str | None:
    verbs = _ONGOING if verb.can_be("ing") else _SIMPLE
    base = next((base for base in base_forms(verb.lower, "VERB") if base in verbs), None)
    return inflect(base, "VERB", "VBN") if base else None


def _be(thing: Phrase, is_past: bool) -> str | None:
    if (is_plural := plural(thing)) is None:
        return None
    return ("were" if is_plural else "was") if is_past else ("are" if is_plural else "is")

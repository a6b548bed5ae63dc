"""The ways in which a rewrite asks something else. An entailment model overlooks most of them."""

from collections import Counter
from collections.abc import Iterator

from askew.english.meanings import Relation, is_colour, is_number
from askew.validity.content import ASKED_FOR, MEASURES, lacking, without_links
from askew.validity.gist import MODALS, PERSONS, PREPOSITIONS, QUANTIFIERS, Gist, base, classes
from askew.validity.guards import OPPOSITE

_SIDES = frozenset("left right top bottom first second third last".split())
_LOOSE = frozenset("in on at to from for with of by like about out up".split())  # they often only serve a verb
_OPTIONAL = frozenset("of by at to in".split())
_ROLES = classes("a=an the am=is=are do=does has=have here there")
_MARKS = {"quantifier": QUANTIFIERS, "modal": MODALS, "person": PERSONS, "preposition": PREPOSITIONS}


def differences(old: Gist, new: Gist) -> Iterator[str]:
    dropped, added = lacking(old, new), lacking(new, old)
    yield from _kind(old, new)
    yield from _small_words(old, new, bool(dropped), bool(added))
    for is_kind, kind in ((is_colour, "colour"), (is_number, "number"), (_SIDES.__contains__, "position")):
        if changed := [word for word in dropped + added if is_kind(word) and word != "one"]:
            yield f'it changes a {kind}: "{changed[0]}"'
    for word in dropped:
        yield from (f'"{new}" is the opposite of "{word}"' for new in added if Relation(word, new).opposite >= OPPOSITE)
    for one, other in ((old, new), (new, old)):
        # "What is the cup in" against "what is in the cup", though not against "in what is the cup".
        last = one.order[-1] if one.order and one.small[-1:] == one.order[-1:] else None
        if one.asks and last in other.order and last not in ("of", other.opening, other.order[-1]):
            yield f'"{last}" now joins other things'
    if old.content == new.content:
        yield from _one_small_word(old.small, new.small)
    yield from _part("drops", dropped, added, old, new)
    yield from _part("adds", added, dropped, new, old)


def _kind(old: Gist, new: Gist) -> Iterator[str]:
    if old.asks == new.asks:
        return
    for one, other in ((old, new), (new, old)):
        nouns = {noun for asked in other.asks for noun in ASKED_FOR.get(asked, ())}
        nouns |= set(MEASURES.values()) if other.asks & {"how", "how much"} else set()
        is_choice = not other.asks and "or" in one.small and "or" in other.small
        if one.asks == {"what"} and (is_choice or nouns & set(map(base, one.content))):
            return
    before, after = (" and ".join(f'"{asked}"' for asked in sorted(each.asks)) or "yes or no" for each in (old, new))
    yield f"it is another kind of question: {before} becomes {after}"


def _small_words(old: Gist, new: Gist, drops: bool, adds: bool) -> Iterator[str]:
    """A word that is lost may live on in a new content word, as "over" does in "cover"."""
    if old.negated != new.negated:
        yield "a negation is added or dropped"
    if old.identifies != new.identifies and {"there", "have", "has"} & set((new if old.identifies else old).small):
        yield "one asks what a thing is, and the other whether it is there"
    if old.past != new.past and not (old.perfect or new.perfect):
        yield "it changes the tense"
    for kind, among in _MARKS.items():
        lost, gained = old.marks(among) - new.marks(among), new.marks(among) - old.marks(among)
        if kind == "preposition":
            # "Does the room have a lamp" is "is there a lamp in the room".
            if drops or adds or {"have", "has", "'s"} & {*old.small, *new.small} or _reordered(old, new, lost, gained):
                lost, gained = lost - _LOOSE, gained - _LOOSE
            elif not (lost and gained):
                lost, gained = lost - _OPTIONAL, gained - _OPTIONAL
        if lost and gained:
            yield f'it changes a {kind}: "{min(gained)}" for "{min(lost)}"'
        elif kind != "person" and ((lost and not adds) or (gained and not drops)):
            yield f'it {"drops" if lost else "adds"} a {kind}: "{min(lost or gained)}"'


def _one_small_word(old: list[str], new: list[str]) -> Iterator[str]:
    """With all else as it was, an article or auxiliary cannot go or change without harm."""
    lost, gained = list((Counter(old) - Counter(new)).elements()), list((Counter(new) - Counter(old)).elements())
    if len(lost) == 1 and not gained and lost[0] in ("a", "an", "the"):
        yield f'ungrammatical: "{lost[0]}" is missing'
    if len(lost) == len(gained) == 1 and len({_ROLES.get(word) for word in lost + gained} - {None}) == 2:
        yield f'"{gained[0]}" for "{lost[0]}" changes a function word'


def _reordered(old: Gist, new: Gist, lost: set[str], gained: set[str]) -> bool:
    """Whether a preposition only came or went with a new order: "a color photo", "a photo in color"."""
    return not (lost and gained) and list(map(base, old.content)) != list(map(base, new.content))


def _part(verb: str, only_here: list[str], only_there: list[str], here: Gist, there: Gist) -> Iterator[str]:
    """A content word needs something on the other side that could stand for it."""
    words = without_links(only_here)
    prepositions = there.marks(PREPOSITIONS) - here.marks(PREPOSITIONS) - {"of"}
    if words and not only_there and not (prepositions and len(words) == 1 and words[0] in here.verbs):
        yield f'it {verb} a part of the question: "{words[0]}"'
